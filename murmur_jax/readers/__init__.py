"""File formats behind one registry, and finding the table in a sheet."""
