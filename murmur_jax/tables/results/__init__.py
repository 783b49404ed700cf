"""The paragraph for a table of experimental results."""
