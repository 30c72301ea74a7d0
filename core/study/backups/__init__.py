"""A study's backups: finding them, making them, and keeping them free of the withdrawn."""

from core.study.backups.finding import (
    OPENINGS,
    Backup,
    backup_folder,
    backups_of,
    covers,
    every_backup,
    gather_backups,
    holds_all_of,
    key_of,
    list_backups,
    own_copies,
    study_beside,
)
from core.study.backups.making import (
    back_up,
    back_up_as_it_is,
    back_up_elsewhere,
    keep_closing_copy,
    spare_backups,
    write_backup,
)
from core.study.backups.scrubbing import (
    damaged_copies,
    enforce_withdrawals,
    journal_of,
    mark_scrubbed,
    scrub_backups,
    unfinished_copies,
)

__all__ = [
    "OPENINGS",
    "Backup",
    "back_up",
    "back_up_as_it_is",
    "back_up_elsewhere",
    "backup_folder",
    "backups_of",
    "covers",
    "damaged_copies",
    "enforce_withdrawals",
    "every_backup",
    "gather_backups",
    "holds_all_of",
    "journal_of",
    "keep_closing_copy",
    "key_of",
    "list_backups",
    "mark_scrubbed",
    "own_copies",
    "scrub_backups",
    "spare_backups",
    "study_beside",
    "unfinished_copies",
    "write_backup",
]
