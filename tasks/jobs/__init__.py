"""What each model gives the training loop."""
