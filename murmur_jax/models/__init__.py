"""Flax NNX models, and the import of their pretrained weights."""
