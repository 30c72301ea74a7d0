"""The injury paper's experiments."""
