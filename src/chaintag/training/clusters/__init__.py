"""Clusters of words that are found without labels, from text or from word vectors."""
