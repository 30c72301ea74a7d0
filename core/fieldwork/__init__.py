"""Field packs, merging and withdrawal."""
