"""Data sets, training jobs, evaluations and benchmarks."""
