"""Tables, their typed cells, and the readers that make them."""
