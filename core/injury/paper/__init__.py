"""The injury paper's methods, as it describes them, for comparison."""
