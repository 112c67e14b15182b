"""What the English model and encoder learn from. scripts/build_english.py uses it."""
