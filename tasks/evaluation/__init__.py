"""Measures systems and their parts."""
