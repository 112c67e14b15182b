"""The cases that text is typed in, besides the standard one."""

CASINGS = (str.lower, str.upper, str.capitalize)  # each for every word of a sentence
