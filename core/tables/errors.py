"""What can be wrong with a file as a whole. A fault in one row is a `Rejection` instead."""

from collections.abc import Sequence
from typing import Any

from core.errors import MineRiskError


class TableError(MineRiskError):
    """The file cannot be read or written as a table."""


class TooLarge(TableError):
    """The file is past one of the stated limits."""


class AmbiguousDates(TableError):
    """No date in a column shows whether the day or the month comes first."""


class UnknownValues(TableError):
    """The file has values to ask the user about, and the matching says to ask first."""

    def __init__(self, values: Sequence[Any]) -> None:
        super().__init__("The file has values that the study does not know.")
        self.values = values
        """Each is a `core.tables.read.account.UnknownValue`."""
