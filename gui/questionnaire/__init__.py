"""Viewing and editing the questionnaire."""
