"""An office with a roster and laptops, for the tests of fieldwork."""

import secrets
import shutil
from contextlib import ExitStack

from core.fieldwork.joining import join, update_from_pack
from core.fieldwork.merging import merge
from core.fieldwork.packs import enrol, make_pack
from core.fieldwork.returns import read_returns, send
from core.study.lifecycle import open_study
from core.survey.records.cases import all_cases
from core.survey.records.identity import person_of
from core.survey.records.interviews import add_interviews
from core.survey.sampling.plan import Worker
from core.survey.sampling.roster import add_workers
from tests.support import interview

STAFF = {"non_executive": 120, "supervisor": 60, "executive": 20}


def roster_rows(staff=STAFF):
    """Number, name, designation and mine."""
    posts = [post for post, count in staff.items() for _ in range(count)]
    return [
        (f"E{place:04d}", f"Worker {place}", post, ("North", "East")[place % 2])
        for place, post in enumerate(posts)
    ]


def shift_rows():
    """The same with father, trade, shift and section. One in four works at night."""
    return [
        (*row, f"Father {n}", ("Fitter", "Driller")[n % 2], "Day" if n % 4 else "Night", "Seam 3")
        for n, row in enumerate(roster_rows())
    ]


def write_roster(path, rows=None):
    lines = ["Employee number,Name,Designation,Mine", *map(",".join, rows or roster_rows())]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def hire(study, rows=None):
    add_workers(study, [Worker(person_of(study, row[0]), *row) for row in rows or roster_rows()])


def enter(study, *numbers, **details):
    add_interviews(study, [interview(study, number, **details) for number in numbers])


def merge_files(study, *paths):
    return merge(study, read_returns(study, paths))


class Field(ExitStack):
    """Makes laptops for an office, and closes them at the end."""

    def __init__(self, office):
        super().__init__()
        self.office, self.folder = office, office.path.parent

    def path(self, suffix):
        return self.folder / f"{secrets.token_hex(4)}{suffix}"

    def pack(self, name):
        return make_pack(self.office, self.path(".mrpack"), name).path

    def laptop(self, name):
        pack, passphrase = self.pack(name), enrol(self.office, name).passphrase
        return self.enter_context(join(pack, passphrase, self.path(".minerisk"))[0])

    def update(self, laptop):
        return update_from_pack(laptop, self.pack(laptop.station))

    def clone(self, study):
        with study.released():
            copy = shutil.copy(study.path, self.path(".minerisk"))
        return self.enter_context(open_study(copy, study.key))

    def send(self, laptop):
        return send(laptop, self.path(".mrreturn")).path

    def merge(self, *laptops):
        return merge_files(self.office, *map(self.send, laptops))


def numbers(study):
    return sorted(case.interview.respondent_id for case in all_cases(study))
