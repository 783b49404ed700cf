"""What to say of a graph, and in which order."""
