"""Learning risk classes from answers: arrays in, arrays out, and no knowledge of storage."""
