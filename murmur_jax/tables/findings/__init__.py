"""What an analyst looks for in a table: groups, spread, change over time and correlation."""
