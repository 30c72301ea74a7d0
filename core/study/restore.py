"""Going back to a backup, and forward to one, without losing what people have entered."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from core.files import move, remove, staging
from core.i18n import Message, phrases
from core.study.backups import (
    OPENINGS,
    Backup,
    back_up_as_it_is,
    backup_folder,
    covers,
    holds_all_of,
    journal_of,
    key_of,
    list_backups,
    mark_scrubbed,
    own_copies,
    write_backup,
)
from core.study.connection import rekey
from core.study.erasure import copy_rows
from core.study.errors import DamagedStudy, StudyError, WrongPassphrase, explained
from core.study.keys import Key, read_salt
from core.study.records import carry_over, reader_of, salvager
from core.study.study import Study, now, open_file
from core.text import listed

_TAKEN_BACK = {
    "interviews": """
        SELECT interview FROM revisions GROUP BY interview
        HAVING count(*) = 1 AND source = 'import' AND parents = '' AND station = :station""",
    "revisions": """
        SELECT id FROM revisions
        WHERE parents <> '' AND interview IN (SELECT value FROM json_each(:held))
            AND id NOT IN (SELECT value FROM merges, json_each(brought, '$.revisions'))""",
    "reviews": "SELECT value FROM json_each(:held)",
    "incidents": """
        SELECT key ->> 0 FROM import_rows WHERE table_name = 'incidents' AND action = 'added'""",
    "hours": "SELECT mine FROM hours",  # Under a mine's old name and its new, they would add up.
    "incident_revisions": """
        SELECT id FROM incident_revisions WHERE station = :station AND (incident LIKE '#%'
                AND (parents <> '' OR incident NOT IN (
                    SELECT incident FROM incident_revisions WHERE station <> :station))
            OR parents <> '' AND incident IN (SELECT value FROM json_each(:held)))""",
}
"""What the office restores in order to be rid of: its imports, and its edits of the interviews and
incidents that the backup has `held`."""


_FIGURES = {
    Message("Interviews"): "SELECT count(*) FROM interviews",
    Message(
        "Corrections and settled conflicts"
    ): "SELECT count(*) FROM revisions WHERE parents <> ''",
    Message("Decisions to keep or exclude an interview"): "SELECT count(*) FROM reviews",
    Message("Incidents"): "SELECT count(*) FROM incidents WHERE NOT deleted",
    Message("Months with hours, at all mines"): "SELECT count(*) FROM hours",
    Message("Workers on the roster"): "SELECT count(*) FROM roster",
    Message("Rounds with a sample or quotas"): "SELECT count(*) FROM plans",
    Message("The round that new interviews belong to"): """SELECT
        coalesce((SELECT value ->> '$' FROM settings WHERE name = 'round'), '1')""",
}


class _Rehearsal(Exception):
    """Keeps a restored copy from taking the study's place."""


@dataclass(frozen=True)
class Recovery:
    backup: Backup
    salvaged: int
    """Interviews that the backup lacked, and that could be read from the damaged file."""


def restore_backup(study: Study, backup: Backup) -> int:
    """Put the study back as `backup` has it, and return how many later interviews it kept.

    Records that were entered or merged since stay. What the office imported or edited since
    goes. The present state is backed up first.
    """
    with _replacing(study, backup) as earlier:
        back_up_as_it_is(study, Message("before a restore"))
        kept = _keep_records(study, earlier)
        detail = [f"Made {backup.made}, {backup.reason}", *_outcomes_taken_back(study, earlier)]
        earlier.log("Restored a backup", ". ".join(detail))
    return kept


def preview_restore(study: Study, backup: Backup) -> list[Message]:
    """What `restore_backup` would change, a line each. It restores a copy and throws that away."""
    with suppress(_Rehearsal), _replacing(study, backup) as earlier:
        _keep_records(study, earlier)
        figures = [(name, study.value(sql), earlier.value(sql)) for name, sql in _FIGURES.items()]
        outcomes = _outcomes_taken_back(study, earlier)
        raise _Rehearsal
    return outcomes + [
        Message("{what}: now {now}, afterwards {then}.", what=name, now=present, then=restored)
        for name, present, restored in figures
        if present != restored
    ]


def _outcomes_taken_back(study: Study, earlier: Study) -> list[Message]:
    sql = "SELECT id, outcome, days_lost FROM incidents WHERE NOT deleted"
    then = {number: rest for number, *rest in earlier.rows(sql)}
    numbers = [str(number) for number, *rest in study.rows(sql) if then.get(number, rest) != rest]
    line = Message(
        "These incidents lose the outcome or days entered since, even a death: {numbers}.",
        numbers=listed(numbers, 20),
    )
    return [line] * bool(numbers)


def _keep_records(study: Study, earlier: Study) -> int:
    ids = "SELECT id FROM interviews UNION SELECT incident FROM incident_revisions"
    values = {"held": json.dumps(earlier.column(ids)), "station": study.station}
    unwanted = {
        t: set(study.column(sql, values)) for t, sql in _TAKEN_BACK.items() if study.at_office
    }
    return carry_over(reader_of(study), earlier, unwanted)


def catch_up(study: Study) -> None:
    """If an older copy has taken the study's place, bring back what its newest copy holds."""
    copies = own_copies(study)
    # The file that now lies here may have had backups of its own, where it lay before.
    for folder in dict.fromkeys(each.path.parent for each in copies):
        _catch_up_with(study, [each for each in copies if each.path.parent == folder])
    # Past a newer backup that is of no use, the next must still count as the newest.
    if (latest := max((b.generation for b in own_copies(study)), default=0)) > study.generation:
        study.set_setting("generation", latest)
    if not study.simulated:
        _keep_watch(study)


def _catch_up_with(study: Study, newest_first: list[Backup]) -> None:
    locked_out = False
    for backup in newest_first:
        try:
            if backup.path.exists() and not holds_all_of(study, backup):
                _go_forward(study, backup)
            return
        except WrongPassphrase:
            locked_out |= backup.generation > study.generation
        except DamagedStudy:
            continue
    if locked_out:
        raise StudyError(
            f"{study.path.name} is an older copy of the study, from before its passphrase "
            "was changed. Give the present passphrase and restore the newest backup, or copy "
            "the file to another folder to open it as it is."
        )


def _keep_watch(study: Study) -> None:
    """Note each change far from the study's folder, and say so if the last one noted is gone.

    That is so if a sync tool put back the backups too, or did its work after a power cut.
    """
    marker = _marker(study.path, study.key)

    def note_change(_: object = None) -> None:
        with suppress(OSError):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.write_text(json.dumps([study.opening, study.generation, now()]))

    with suppress(OSError, ValueError):
        opening, generation, time = json.loads(marker.read_text())
        if not covers(study.rows(OPENINGS), [(opening, generation)]):
            study.notice = Message(
                "An older copy has taken the place of {name}, which was last changed here at "
                "{time}. No backup has that change, so check what is missing and bring it in "
                "again. Keep the study out of synced folders.",
                name=study.path.name,
                time=time,
            )
            remove(marker)
    study.subscribe(note_change)


def _marker(path: Path, key: Key) -> Path:
    name = hashlib.sha256(key.salt + os.fsencode(path.resolve())).hexdigest()[:32]
    return platformdirs.user_state_path("MineRisk", appauthor=False) / "Last changes" / name


def _go_forward(study: Study, backup: Backup) -> None:
    with _replacing(study, backup) as newer, study.reading() as connection:
        # Of a copy that is merely older, everything is in the backup or was taken out on purpose.
        ours = study.rows(OPENINGS)
        diverged = not covers(newer.rows(OPENINGS), ours)
        if diverged or not ours:
            carry_over(reader_of(study), newer)
        if diverged:
            _add_lists_and_settings(study, newer)
        newer.set_setting("rescrub", True)  # The older copy, which is kept, may hold the withdrawn.
        older = write_backup(connection, study.path, study.key, Message("older copy"))
    # Under its own number, the older copy could pass for another backup, and would soon be thinned.
    move(
        older.path,
        older.path.with_name(f"{study.generation:07d} {older.path.name.split(' ', 1)[1]}"),
    )
    study.log("Replaced an older copy of the study", f"With the backup made {backup.made}")
    back_up_as_it_is(study, Message("automatic"))
    study.notice = Message(
        "An older copy had taken the place of {name}. MineRisk has brought back the study as it "
        "stood at {time}, with the copy's own work. Keep the study out of synced folders.",
        name=study.path.name,
        time=backup.made,
    )
    if diverged:
        rest = Message(
            "That copy had been changed too. Its own models and samples, and any setting on which "
            "the two disagree, are only in the backup “older copy”."
        )
        study.notice = phrases(study.notice, rest)


def _add_lists_and_settings(source: Study, target: Study) -> None:
    """Those that `target` lacks, such as the meaning of an outcome or a word of the glossary."""
    copy_rows(source, target, "roster", "mines")
    for name in source.column("SELECT name FROM settings"):
        theirs = source.setting(name)
        target.set_setting(name, _filled(target.setting(name, theirs), theirs))


def _filled(ours: object, theirs: object) -> object:
    """`ours`, with the entries that only `theirs` has, at any depth."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return theirs | {key: _filled(value, theirs.get(key)) for key, value in ours.items()}
    return ours


@contextmanager
def _replacing(study: Study, backup: Backup) -> Iterator[Study]:
    """A copy of `backup` for the block to amend, which then takes the place of the open study."""
    with study.reading(), staging(study.path, study.released()) as scratch:
        shutil.copyfile(backup.path, scratch)
        try:
            if (key := key_of(backup, study)) != study.key:
                rekey(scratch, key, study.key, study.path)
            copy = open_file(scratch, study.key)
        except (DamagedStudy, WrongPassphrase):
            raise DamagedStudy(backup.path) from None
        with explained(study.path), copy, copy.transaction():
            copy.path, copy.opening = study.path, study.opening
            for chore in ("former_key", "scrubbed", "rescrub"):
                copy.set_setting(chore, study.setting(chore, 0))
            yield copy
            copy.set_setting("generation", max(backup.generation, study.generation))


def recover_study(path: Path, passphrase: str) -> Recovery:
    """Replace a damaged or lost study with its newest sound backup and what can be salvaged.

    The damaged file moves to the backup folder, where it stays until the next withdrawal or
    change of passphrase.
    """
    backups = list_backups(path)
    salts = {read_salt(file) for file in (path, *(b.path for b in backups)) if file.exists()}
    keys = {salt: Key.derive(passphrase, salt) for salt in salts}
    if path.exists():
        with suppress(DamagedStudy, WrongPassphrase), open_file(path, keys[read_salt(path)]):
            raise StudyError(f"{path.name} is not damaged. Open it to restore one of its backups.")
    for backup in backups:
        key = keys[read_salt(backup.path)]
        try:
            open_file(backup.path, key).close()
        except (DamagedStudy, WrongPassphrase):
            continue
        with staging(path, _setting_aside(path)) as scratch:
            shutil.copyfile(backup.path, scratch)
            with open_file(scratch, key) as earlier, earlier.transaction():
                newer = [each.path for each in backups[: backups.index(backup)]]
                sources = [file for file in (*reversed(newer), path) if file.exists()]
                salvaged = sum(carry_over(salvager(file, key), earlier) for file in sources)
                earlier.set_setting("generation", max(earlier.generation, backups[0].generation))
                earlier.log("Restored a backup", f"Made {backup.made}, {backup.reason}")
                mark_scrubbed(earlier, doubtful=True)
        remove(_marker(path, key))
        return Recovery(backup, salvaged)
    raise StudyError(Message("No backup of {name} opens with that passphrase.", name=path.name))


@contextmanager
def _setting_aside(path: Path) -> Iterator[None]:
    """Move its journal too, or SQLite would play it into the file that takes the study's place."""
    backup_folder(path).mkdir(exist_ok=True)
    for file in (journal_of(path), path):
        if file.exists():
            move(file, backup_folder(path) / f"{now().replace(':', '')} {file.name}.damaged")
    yield
