"""Files that a model learns from besides its corpus."""
