"""The sentence for a path."""
