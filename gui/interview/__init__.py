"""Taking an interview, and typing one in from paper."""
