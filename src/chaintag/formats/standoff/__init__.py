"""Texts with spans at offsets: the tools that export them, and the one validator that all pass."""
