import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import MineRiskError
from core.fieldwork.withdrawal import withdraw
from core.study.backups import back_up, backups_of
from core.study.copies import open_file
from core.study.erasure import erase_withdrawn
from core.study.keys import READABLE
from core.study.lifecycle import open_study
from core.study.restore import restore
from core.survey.cases import all_cases
from core.survey.corrections import correct
from core.survey.drafts import Withdrawn, open_drafts, start_draft
from core.survey.exchange.exporting import export_survey
from core.survey.identity import parse_code, person_of, withdrawal_code
from core.survey.interviews import Consent, add_interviews
from tests.support import KEY, interview


def mines(study):
    return study.column("SELECT mine FROM revisions ORDER BY mine")


@pytest.fixture
def two(study):
    leaving = interview(study, "E-007", mine="leaving", consent=Consent.GROUP)
    add_interviews(study, [leaving, interview(study, "8", mine="staying")])
    return leaving


def test_a_withdrawal_erases_every_revision_round_draft_and_backup(study, two):
    correct(study, all_cases(study)[0], {"f01": "5"}, "slip")
    add_interviews(study, [interview(study, "E-007", mine="leaving", round="2")])
    start_draft(study, Consent.GROUP, "E-007")
    backup = back_up(study)
    assert withdraw(study, " e-००७ ") == 2
    assert (mines(study), open_drafts(study)) == (["staying"], [])
    with open_file(backup.path, KEY) as copy:
        assert (mines(copy), open_drafts(copy)) == (["staying"], [])
    assert "007" not in str(study.log_entries())


def test_nothing_brings_the_withdrawn_back(study, two):
    backup = back_up(study)
    untouched = backup.path.read_bytes()
    withdraw(study, "E-007")
    backup.path.write_bytes(untouched)
    restore(study, backup)
    assert add_interviews(study, [two, interview(study, "E-007")]) == 0
    assert add_interviews(study, [interview(study, id=two.id)]) == 0
    with pytest.raises(Withdrawn):
        start_draft(study, Consent.GROUP, "E-007")
    assert mines(study) == ["staying"]


def test_a_code_withdraws_the_person_even_before_the_interview_arrives(study, two):
    late = interview(study, "E-007", round="2")
    assert withdraw(study, withdrawal_code(study, late.id).lower()) == 0
    assert add_interviews(study, [late]) == 0
    assert mines(study) == ["staying"]


def test_a_code_works_without_an_employee_number(study):
    nameless = [interview(study, mine=mine) for mine in ("leaving", "staying")]
    add_interviews(study, nameless)
    assert withdraw(study, withdrawal_code(study, nameless[0].id)) == 1
    assert mines(study) == ["staying"]


def test_backups_missed_in_a_crash_are_cleaned_at_the_next_opening(study, two):
    back_up(study)
    with study.transaction() as connection:
        connection.execute("INSERT INTO withdrawals VALUES (?)", (person_of(study, "E-007"),))
        erase_withdrawn(study)
    study.close()
    with open_study(study.path, KEY) as again, open_file(backups_of(again)[0].path, KEY) as copy:
        assert mines(copy) == ["staying"]


def test_a_slip_or_a_blank_is_refused(study):
    for text in ("", "  ", "AAAAA-AAAAB"):
        with pytest.raises(MineRiskError):
            withdraw(study, text)
    assert study.column("SELECT * FROM withdrawals") == []


@given(st.uuids(), st.integers(0, 10), st.sampled_from(READABLE.upper()))
def test_any_one_slip_in_a_code_is_caught(study, interview_id, place, symbol):
    code = withdrawal_code(study, str(interview_id))
    slipped = code[:place] + symbol + code[place + 1 :]
    assert parse_code(code.replace("-", " ")) == code
    assert parse_code(slipped) == (code if slipped == code else None)


def test_the_pseudonym_in_an_export_withdraws_its_worker(study, two, tmp_path):
    export_survey(study, tmp_path / "out.csv")
    name = re.search(r"anon-\w+", (tmp_path / "out.csv").read_text("utf-8"))[0]
    assert (withdraw(study, name), mines(study)) == (1, ["leaving"])
    assert not add_interviews(study, [interview(study, "8")])
