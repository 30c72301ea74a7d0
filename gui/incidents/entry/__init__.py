"""Typing an incident in: the form, and what is read from it meanwhile."""
