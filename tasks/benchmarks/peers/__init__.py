"""The peers, each at several settings. They import PyTorch, so they are loaded only once we have run."""
