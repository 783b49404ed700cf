"""What to say of a table, and in which words."""
