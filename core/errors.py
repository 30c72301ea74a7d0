"""Errors whose message is written for the user."""


class MineRiskError(Exception):
    """Something the user can understand and mend; the message names the cause and the remedy."""
