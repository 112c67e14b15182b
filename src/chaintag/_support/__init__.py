"""What every other package may use. Nothing here knows about tags or words."""
