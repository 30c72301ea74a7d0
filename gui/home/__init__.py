"""The Home screen, and saving the review."""
