"""The data sets, and the examples that each model learns from."""
