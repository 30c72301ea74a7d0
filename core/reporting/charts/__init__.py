"""Charts, as functions that draw into a figure."""
