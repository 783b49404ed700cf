"""What a table's rows and columns mean. Only this package reads a header's words."""
