"""Writes about a whole corpus, on many processes."""
