import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import MineRiskError
from core.fieldwork.packs import outdated_packs
from core.fieldwork.set_aside import erase_set_aside, keep_set_aside, list_set_aside
from core.fieldwork.sticks import visiting
from core.fieldwork.withdrawal import preview_withdrawal, withdraw
from core.study.backups import back_up, backups_of
from core.study.erasure import erase_withdrawn
from core.study.keys import READABLE
from core.study.lifecycle import open_study
from core.study.restore import restore_backup
from core.study.study import open_file
from core.survey.entry.drafts import Withdrawn, open_drafts, start_draft
from core.survey.exchange.survey_export import export_survey
from core.survey.records.cases import all_cases, case_of
from core.survey.records.corrections import correct, separate, settle
from core.survey.records.identity import parse_code, person_of, withdrawal_code
from core.survey.records.interviews import Consent, add_interviews
from core.survey.records.quality import Decision, decide
from core.survey.sampling.calls import respondent_states
from tests.fieldwork import hire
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
    assert withdraw(study, " e-००७ ").erased == 2
    assert (mines(study), open_drafts(study)) == (["staying"], [])
    with open_file(backup.path, KEY) as copy:
        assert (mines(copy), open_drafts(copy)) == (["staying"], [])
    assert "007" not in str(study.log_entries())


def test_nothing_brings_the_withdrawn_back(study, two):
    backup = back_up(study)
    untouched = backup.path.read_bytes()
    withdraw(study, "E-007")
    backup.path.write_bytes(untouched)
    restore_backup(study, backup)
    assert add_interviews(study, [two, interview(study, "E-007")]) == 0
    assert add_interviews(study, [interview(study, id=two.id)]) == 0
    with pytest.raises(Withdrawn):
        start_draft(study, Consent.GROUP, "E-007")
    assert mines(study) == ["staying"]


def test_a_code_withdraws_the_person_even_before_the_interview_arrives(study, two):
    late = interview(study, "E-007", round="2")
    assert withdraw(study, withdrawal_code(study, late.id).lower()).erased == 0
    assert add_interviews(study, [late]) == 0
    assert mines(study) == ["staying"]


def test_a_code_works_without_an_employee_number(study):
    nameless = [interview(study, mine=mine) for mine in ("leaving", "staying")]
    add_interviews(study, nameless)
    assert withdraw(study, withdrawal_code(study, nameless[0].id)).erased == 1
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
    assert (withdraw(study, name).erased, mines(study)) == (1, ["leaving"])
    assert not add_interviews(study, [interview(study, "8")])


def mend(study, mistyped):
    (revision,) = (
        r for r in case_of(study, mistyped.id).revisions if r.interview.id == mistyped.id
    )
    separate(study, revision, "1243", "Mistyped")


def owners(study):
    """The true number of each interview here, which these tests keep as its mine."""
    return sorted(r.interview.mine for case in all_cases(study) for r in case.revisions)


@pytest.mark.parametrize("by_code", [False, True])
@pytest.mark.parametrize("leaving", ["1234", "1243"])
@pytest.mark.parametrize(("mender", "withdrawer"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_a_withdrawal_touches_one_person_wherever_the_number_was_mended(
    field, mender, withdrawer, leaving, by_code
):
    laptop = field.laptop("A")
    files = [field.office, laptop]
    held = {number: interview(laptop, "1234", mine=number) for number in ("1234", "1243")}
    add_interviews(laptop, held.values())
    field.merge(laptop)
    backup = back_up(field.office)
    mend(files[mender], held["1243"])
    withdraw(files[withdrawer], withdrawal_code(laptop, held[leaving].id) if by_code else leaving)
    field.update(laptop)
    field.merge(laptop)
    (staying,) = held.keys() - {leaving}
    assert owners(field.office) == [staying]
    assert all_cases(field.office)[0].interview.respondent_id == staying
    assert leaving not in owners(laptop)
    if mender == withdrawer == 0:
        with open_file(backup.path, KEY) as copy:
            assert owners(laptop) == owners(copy) == [staying]
    for study in files:
        stored = study.column(
            "SELECT respondent_id FROM revisions UNION SELECT number FROM amendments"
        )
        assert leaving not in stored


def labels(study):
    return {each.mine: each.label for each in list_set_aside(study)}


@pytest.mark.parametrize("by_code", [False, True])
@pytest.mark.parametrize("withdrawer", [0, 1])
@pytest.mark.parametrize("merged_first", ["", "B", "AB"])
def test_a_withdrawal_before_a_typo_is_mended_erases_one_worker(
    field, merged_first, withdrawer, by_code
):
    office, a, b = field.office, field.laptop("A"), field.laptop("B")
    add_interviews(a, [leaving := interview(a, "1234", mine="1234")])
    add_interviews(b, [interview(b, "1234", mine="1243")])
    for laptop in (a, b):
        if laptop.station in merged_first:
            field.merge(laptop)
    withdraw([office, a][withdrawer], withdrawal_code(a, leaving.id) if by_code else "1234")
    assert field.merge(a, b).added == 0
    for study in (a, b):
        field.update(study)
    assert owners(office) == owners(a) == owners(b) == []
    keep_set_aside(office, labels(office)["1243"], "1243")
    for study in (a, b):
        field.update(study)
    assert (mines(office), mines(a), owners(b)) == (["1243"], [], ["1243"])
    assert all_cases(office)[0].interview.respondent_id == "1243"
    for backup in backups_of(office):
        with open_file(backup.path, KEY) as copy:
            assert "1234" not in mines(copy)


def test_the_code_of_a_mistyped_interview_does_not_withdraw_the_number_on_it(study):
    held = [interview(study, "1234", mine=mine) for mine in ("1243", "1234")]
    add_interviews(study, [*held, interview(study, "1234", mine="earlier", round="0")])
    assert withdraw(study, withdrawal_code(study, held[0].id)) == (1, 2)
    keep_set_aside(study, labels(study)["1234"], "1234")
    assert owners(study) == ["1234", "earlier"]
    assert add_interviews(study, [held[0], interview(study, "1234", round="2")]) == 1


@pytest.mark.parametrize("withdrawn", [False, True])
def test_the_mine_follows_a_mended_number(study, withdrawn):
    hire(study, [("1234", "A", "supervisor", "South"), ("1243", "B", "supervisor", "North")])
    add_interviews(study, held := [interview(study, "1234", mine="South") for _ in "ab"])
    if withdrawn:
        withdraw(study, "1234")
        keep_set_aside(study, list_set_aside(study)[0].label, "1243")
    else:
        mend(study, held[0])
    assert {c.interview.respondent_id: c.interview.mine for c in all_cases(study)}[
        "1243"
    ] == "North"


def test_a_number_mended_to_one_that_withdrew_is_erased_once_confirmed(study):
    add_interviews(study, held := [interview(study, "1234", mine=m) for m in ("1243", "1234")])
    withdraw(study, "1243")
    mend(study, held[0])
    assert owners(study) == ["1234"]
    erase_set_aside(study, labels(study)["1243"])
    assert mines(study) == owners(study) == ["1234"]


def test_a_worker_interviewed_twice_is_erased_at_the_officers_word(study, run):
    add_interviews(study, [interview(study, "7", {"age": 40}) for _ in "ab"])
    assert preview_withdrawal(study, "7").set_aside == 2
    study.close()
    assert run("--json", "survey", "withdraw", study.path, "7").json["set_aside"] == 2
    assert run("--json", "status", study.path).json["interviews"] == 0
    first, second = run("--json", "survey", "set-aside", study.path).json["set_aside"]
    assert first["age"] == "40"
    run("survey", "set-aside", study.path, "--keep", first["label"], "7", status=1)
    for each in (first, second):
        run("survey", "set-aside", study.path, "--erase", each["label"])
    with open_study(study.path, KEY) as again:
        assert mines(again) == []


@pytest.mark.parametrize("other", ["settled", "excluded", "practice"])
def test_an_interview_that_does_not_count_casts_no_doubt(study, other):
    first = interview(study, "7", practice=other == "practice")
    add_interviews(study, [first, interview(study, "7")])
    if other == "settled":
        settle(study, (case := all_cases(study)[0]), case.revisions[0], "Twice")
    elif other == "excluded":
        decide(study, [first.id], Decision.EXCLUDED, "Sent back")
    assert withdraw(study, "7") == (2, 0)


def test_a_preview_says_whose_interviews_would_go_and_changes_nothing(study, run):
    hire(study)
    hidden = interview(study, "E0001", consent=Consent.GROUP, mine="East", date="2027-01-01")
    add_interviews(study, [hidden, interview(study, "E0001", round="2", mine="East")])
    assert not preview_withdrawal(study, "E0001").set_aside
    study.close()
    shown = run("--json", "survey", "withdraw", study.path, "e0001", "--preview").json
    assert (shown["name"], shown["erased"]) == ("Worker 1", 2)
    assert [each["mine"] for each in shown["interviews"]] == ["", "East"]
    assert run("--json", "survey", "withdraw", study.path, "e0001").json["erased"] == 2


def test_consent_narrowed_at_the_office_reaches_its_laptop_alone(field):
    laptop, other = field.laptop("A"), field.laptop("B")
    add_interviews(laptop, [interview(laptop, "7")])
    field.merge(laptop)
    correct(field.office, all_cases(field.office)[0], {"consent": "group"}, "Asked to")
    correct(laptop, all_cases(laptop)[0], {"f01": "5"}, "Slip")
    assert outdated_packs(field.office) == ["A"]
    field.update(laptop)
    assert all_cases(laptop)[0].interview.consent == Consent.GROUP
    for study in (laptop, field.office):
        assert set(study.column("SELECT respondent_id FROM revisions")) == {""}
    with visiting(field.pack("B"), other.key) as pack:
        assert pack.rows("SELECT * FROM amendments") == []


def test_changing_a_group_only_row_puts_no_name_back_on_the_list(study, two):
    correct(study, case_of(study, two.id), {"respondent_id": "99", "round": "2"}, "Whose is it?")
    assert respondent_states(study, "1")[person_of(study, "E-007")] == "excluded"


def test_dropped_zeros_neither_mend_to_nor_withdraw_a_phantom(study):
    hire(study, [("001277", "Shyam Oraon", "supervisor", "East")])
    add_interviews(study, [interview(study, "001727", {"age": 41}, interviewer="Asha")])
    correct(study, all_cases(study)[0], {"respondent_id": "1277"}, "Mistyped")
    with pytest.raises(MineRiskError, match="If you mean 001277 Shyam Oraon"):
        withdraw(study, "1277")
    assert preview_withdrawal(study, "001277").lines()[1] == "Round 1, Asha, age 41"
    assert withdraw(study, "001277").erased == 1
