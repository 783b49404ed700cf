"""The peers, each at its best settings. They import PyTorch, so they are loaded only once we have run."""
