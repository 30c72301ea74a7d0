"""Supervising the field: queries and notes, back-checks, and checks by interviewer."""
