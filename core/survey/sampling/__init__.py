"""Whom to interview: the roster, the sample, who is due next, and what the answers stand for."""
