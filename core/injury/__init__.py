"""Incidents, and the models that predict their outcome from a narrative."""
