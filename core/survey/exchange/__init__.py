"""Interviews and questionnaires going to and coming from other programs."""
