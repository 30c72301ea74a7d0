import random

import pytest

from core.fieldwork import withdraw
from core.study.imports import undo_import
from core.survey.exchange.survey_import import import_survey
from core.survey.records.cases import all_cases
from core.survey.records.identity import withdrawal_code

NAMES = [f"f{n:02}" for n in range(1, 37)]


def people(seed, count=40):
    """The last three give one answer to everything."""
    chance = random.Random(seed)
    rows = [[chance.randint(1, 5) for _ in NAMES] for _ in range(count - 3)]
    return rows + [[3] * len(NAMES) for _ in range(3)]


def changed(rows, count):
    return [[cell % 5 + 1 if at < count else cell for at, cell in enumerate(row)] for row in rows]


@pytest.fixture
def load(study, tmp_path):
    def load(rows, header=NAMES, **options):
        lines = (",".join(map(str, row)) for row in (header, *rows))
        (tmp_path / "in.csv").write_text("\n".join(lines))
        receipt = import_survey(study, tmp_path / "in.csv", **options)
        return receipt.added, receipt.updated, len(receipt.rejected)

    return load


def stored(study):
    return [list(map(case.interview.answers.get, NAMES)) for case in all_cases(study)]


@pytest.mark.parametrize("columns", [2, 36])
def test_a_mended_header_adds_its_answers_to_the_same_people(study, load, columns):
    rows, names = [row[:columns] for row in people(0)], NAMES[:columns]
    load(rows, ["Dabav", *names[1:]])
    assert load(rows, names) == (0, 40, 0)
    assert load(rows, names) == (0, 0, 0)
    assert [row[:columns] for row in stored(study)] == rows
    assert undo_import(study).restored == 40
    assert {row[0] for row in stored(study)} == {None}
    assert undo_import(study).removed == 40


def test_changed_answers_in_any_order_among_new_people(study, load):
    load(people(0))
    again = changed(people(0), 5) + people(1)[:10]
    random.Random(0).shuffle(again)
    assert load(again) == (10, 40, 0)
    assert sorted(stored(study)) == sorted(again)


def test_other_people_and_other_rounds_are_not_taken_for_a_mended_file(load):
    load(people(0))
    assert load(people(1)[:-3] + changed(people(1)[-3:], 1)) == (40, 0, 0)
    assert load(changed(people(0), 5), round_name="2") == (40, 0, 0)


def test_a_mended_file_does_not_bring_back_someone_who_withdrew(study, load):
    load(people(0))
    withdraw(study, withdrawal_code(study, all_cases(study)[0].interview.id))
    assert load(changed(people(0), 2)) == (0, 39, 1)


def test_a_refusal_that_shows_once_its_column_is_added_is_pointed_out(load):
    rows = [[*row, "No" if at == 4 else "Yes"] for at, row in enumerate(people(0))]
    load([row[:-1] for row in rows])
    assert load(rows, [*NAMES, "Consent"]) == (0, 0, 1)
