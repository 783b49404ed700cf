"""What is said about a table, and the formats that it is printed in."""
