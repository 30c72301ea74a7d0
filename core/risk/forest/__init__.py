"""A random forest for five-level answers and up to five classes, compiled by numba."""

LEVELS = 5
CLASSES = 5
CUTS = LEVELS - 1
"""The ways to split one factor. Split `factor * CUTS + cut` sends levels 0 to `cut` left."""
LEAF = -1
"""In place of a split, at a node that has none."""
