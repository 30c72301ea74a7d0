"""Keying an interview in."""
