"""Errors whose message is written for the user."""

import copyreg
from typing import Any


class MineRiskError(Exception):
    """Something the user can understand and mend; the message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        """A `core.i18n.Message` keeps its template and values, so the window can translate it."""
        super().__init__(message)
        self.message = message

    def __reduce__(self) -> tuple[Any, ...]:
        """For pickle, which would hand the message to a subclass that expects something else."""
        return copyreg.__newobj__, (type(self), *self.args), vars(self)  # type: ignore[attr-defined]
