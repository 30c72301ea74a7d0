"""One measurement. It imports little, as the processes whose memory is measured use it too."""

from typing import NamedTuple

PASSPHRASE = "only a benchmark's study"


class Timing(NamedTuple):
    seconds: float | None = None
    megabytes: float | None = None
    """The process's peak resident memory."""
    stall: float | None = None
    """The longest time for which the window could not have taken a key."""
    charts: float | None = None
    """When the last chart was drawn, if that was after everything else had been shown."""
    with_children: float | None = None
    """The peak of the process and its children together, if it had any."""

    def __str__(self) -> str:
        parts = [] if self.seconds is None else [_duration(self.seconds)]
        parts += [] if self.megabytes is None else [f"{self.megabytes:,.0f} MB"]
        parts += [f"{self.with_children:,.0f} MB with its child"] if self.with_children else []
        parts += [] if self.charts is None else [f"charts {_duration(self.charts)}"]
        parts += [] if self.stall is None else [f"stall {_duration(self.stall)}"]
        return ", ".join(parts)


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
