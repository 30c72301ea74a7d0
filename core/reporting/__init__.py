"""Figures and printed documents."""
