"""What the answers and the model say about the workforce and about each person."""
