"""What can be said of a word, and how that becomes the keys of a model's weights.

words -> lexicon -> attributes of a type, a token or a document -> templates -> keys -> scores
"""
