"""What several formats share. No format is known here."""
