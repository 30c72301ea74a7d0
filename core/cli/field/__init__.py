"""The `field` commands."""

from core.cli.field import sampling, sticks, supervising

COMMANDS = [*sampling.COMMANDS, *sticks.COMMANDS, *supervising.COMMANDS]
