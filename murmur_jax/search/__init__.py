"""Best-first search, the problems that it solves, and the scheduler that batches their scoring."""
