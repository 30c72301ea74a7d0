"""Errors whose message is written for the user."""


class MineRiskError(Exception):
    """Something the user can understand and mend; the message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        """A `core.i18n.Message` keeps its template and values, so the window can translate it."""
        super().__init__(message)
        self.message = message
