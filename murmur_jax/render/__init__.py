"""Descriptions as text, JSON, Markdown and HTML."""
