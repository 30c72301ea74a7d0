"""What can be wrong with a file as a whole. A fault in one row is a `Rejection` instead."""

from core.errors import MineRiskError


class TableError(MineRiskError):
    """The file cannot be read or written as a table."""


class TooLarge(TableError):
    """The file is past one of the stated limits."""


class AmbiguousDates(TableError):
    """No date in a column shows whether the day or the month comes first."""
