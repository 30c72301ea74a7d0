"""Queries, notes, back-checks, flags and field checks."""

import itertools

import pytest

from core.errors import MineRiskError
from core.fieldwork.joining import update_from_pack
from core.fieldwork.merging import undo_merge
from core.fieldwork.overview import office_view
from core.fieldwork.packs import outdated_packs
from core.fieldwork.returns import unsent
from core.fieldwork.sticks import visiting
from core.fieldwork.supervision.back_checks import (
    CheckFinding,
    back_check_results,
    back_checks_due,
    order_back_checks,
    record_back_check,
)
from core.fieldwork.supervision.field_checks import field_checks
from core.fieldwork.supervision.queries import (
    add_note,
    own_interviews,
    reply_to,
    send_queries,
    threads,
)
from core.fieldwork.withdrawal import withdraw
from core.survey.records.cases import all_cases
from core.survey.records.corrections import correct
from core.survey.records.interviews import Consent
from core.survey.records.listing import load_listing
from core.survey.records.transcript import changes, transcript
from core.survey.sampling.calls import Outcome, record_outcome
from tests.fieldwork import enter, hire, merge_files

FACTORS = {f"f{n:02d}": 1 + n * n % 5 for n in range(1, 37)}


def only_id(study):
    (case,) = all_cases(study)
    return case.interview.id


def test_queries_and_replies_arrive_in_any_order(field):
    office, laptop, other = field.office, field.laptop("A"), field.laptop("B")
    enter(laptop, "7")
    add_note(laptop, only_id(laptop), "He was unsure of his age")
    sticks = [field.send(laptop)]
    merge_files(office, *sticks)
    packs = []
    for text in ("Is the age right?", "And the mine?"):
        send_queries(office, [only_id(office)], text, send_back=False)
        assert "A" in outdated_packs(office)
        packs.append(field.pack("A"))
    for pack in reversed(packs):
        update_from_pack(laptop, pack)
    field.update(other)
    assert other.rows("SELECT * FROM messages") == [] and not unsent(laptop).anything
    for query in [each for each in threads(laptop) if each.waiting]:
        reply_to(laptop, query.id, f"Yes to: {query.text}")
        assert unsent(laptop).messages == 1
        sticks.append(field.send(laptop))
    for order in itertools.permutations(sticks):
        merged = field.clone(office)
        for stick in order:
            merge_files(merged, stick)
        assert [each.reply for each in threads(merged)] == [
            "",
            "Yes to: Is the age right?",
            "Yes to: And the mine?",
        ]
    assert undo_merge(office).kept == 1
    withdraw(office, "7")
    field.update(laptop)
    field.merge(laptop)
    assert office.rows("SELECT * FROM messages") == laptop.rows("SELECT * FROM messages") == []


def test_nothing_that_an_interviewer_types_names_a_group_only_respondent(field):
    office, laptop = field.office, field.laptop("A")
    laptop.operator = "Sunita"
    enter(laptop, "7")
    add_note(laptop, only_id(laptop), "Ramesh was in a hurry")
    correct(laptop, all_cases(laptop)[0], {"consent": "group"}, "Ramesh asked for it")
    with pytest.raises(MineRiskError, match="must stay unnamed"):
        add_note(laptop, only_id(laptop), "Ramesh again")
    add_note(laptop, only_id(laptop), "Others were listening")
    field.merge(laptop)
    shown = str([threads(office), changes(office, all_cases(office)[0])])
    assert "Others were listening" in shown
    assert "Ramesh" not in shown and "Sunita" not in shown


def test_an_interviewer_corrects_their_own_but_no_private_answer(field):
    laptop = field.laptop("A")
    enter(laptop, "7", answers={"risk_frequency": 5}, private=True)
    field.merge(laptop)
    enter(laptop, "8", consent=Consent.GROUP)
    enter(laptop, "", practice=True)
    assert [(i.respondent_id, i.unsent) for i in own_interviews(laptop)] == [
        ("", True),
        ("7", False),
    ]
    for guess in "45":
        with pytest.raises(MineRiskError, match="in private"):
            correct(laptop, all_cases(laptop)[0], {"risk_frequency": guess}, "Guess")
    enter(field.office, "9", consent=Consent.GROUP)
    assert own_interviews(field.office) == []


def test_back_checks_go_to_another_laptop_and_come_back_without_names(field):
    office, a, b = field.office, field.laptop("A"), field.laptop("B")
    hire(office)
    details = {"consent": Consent.GROUP, "answers": {"designation": "non_executive", "age": 40}}
    enter(a, *(f"E{n:04d}" for n in range(35)), interviewer="Asha", **details)
    field.merge(a)
    assert (order_back_checks(office, 10), order_back_checks(office, 10)) == (4, 0)
    with visiting(field.pack("B"), b.key) as pack:
        assert pack.rows("SELECT * FROM revisions") == []
    field.update(a), field.update(b)
    checks = back_checks_due(b)
    assert back_checks_due(a) == back_checks_due(office) == []
    assert all(" Worker " in check.worker for check in checks)
    found = [{"age": "43"}, {"age": "44"}, {"designation": "executive"}, CheckFinding.DENIED]
    for check, answers in zip(checks, found, strict=True):
        record_back_check(b, check.id, answers)
    assert field.merge(b).messages == 4
    findings = [each.finding for each in back_check_results(office, "1")]
    assert findings == ["agrees", "differs", "differs", "denied"]
    view = office_view(office).supervision
    assert view.by_interviewer[["back_checked", "failed"]].values.tolist() == [[4, 3]]
    assert len(view.queries) == 3
    assert "3 interviews failed a back-check" in office_view(office).advice
    assert "Worker " not in str(office.column("SELECT text FROM messages"))
    withdraw(b, checks[0].worker.split()[0])
    assert checks[0].worker not in b.column("SELECT text FROM messages")


def test_field_checks_by_interviewer_and_day(study):
    answers = FACTORS | {"f01": "declined", "f02": 3}
    usual = {"interviewer": "Asha", "date": "2027-01-04", "seconds": 600, "answers": answers}
    enter(study, "1", **usual)
    enter(study, "2", **usual | {"interviewer": "ASHA", "seconds": 60, "answers": {"f01": 1}})
    enter(study, "3", **usual | {"date": "2027-01-05", "consent": Consent.GROUP})
    record_outcome(study, "4", Outcome.REFUSED, interviewer="Bipin")
    table = field_checks(study).set_index("interviewer")
    assert table[["completes", "refusals"]].values.tolist() == [[3, 0], [0, 1]]
    first, second, _ = field_checks(study, by_day=True).to_dict("records")
    assert (first["completes"], first["minutes"], first["declined"]) == (2, 5.5, 1 / 37)
    assert first["flagged"] >= 1
    assert second["completes"] == 1 and second["minutes"] != second["minutes"]


@pytest.mark.parametrize(
    ("details", "flag"),
    [
        ({"answers": dict(list(FACTORS.items())[:18])}, ""),
        ({"answers": dict(list(FACTORS.items())[:17])}, "Half empty"),
        ({"answers": FACTORS | {"risk_type": "none", "risk_frequency": 2}}, ""),
        (
            {"answers": FACTORS | {"risk_type": "none", "risk_frequency": 3}},
            "Answers contradict each other",
        ),
        ({"answers": FACTORS | {"designation": "non_executive"}, "mine": "North"}, ""),
        ({"answers": FACTORS | {"designation": "executive"}}, "Differs from the roster"),
        ({"answers": FACTORS, "mine": "East"}, "Differs from the roster"),
    ],
)
def test_flags(study, details, flag):
    hire(study)
    enter(study, "E0000", **details)
    assert load_listing(study).table["flags"].tolist() == [flag]


def test_the_commands_send_back_reply_and_check(study, run):
    office = study
    hire(office)
    enter(office, "E0001", interviewer="Asha", answers={"age": 30})
    enter(office, "E0002", interviewer="Asha", answers={"age": 30})
    office.close()

    def command(*arguments):
        return run("--json", "field", arguments[0], office.path, *arguments[1:]).json

    newest = command("finished")["interviews"][0]["id"]
    command("query", newest, "--text", "Do it again", "--send-back")
    command("note", newest, "Rushed")
    command("reply", command("queries")["queries"][0]["id"], "Done")
    assert [each["reply"] for each in command("queries")["queries"]] == ["Done", ""]
    assert command("back-checks", "--order", 100)["ordered"] == 1
    command("back-check", command("back-checks")["due"][0]["id"], "age=50")
    (row,) = command("checks")["checks"]
    assert (row["completes"], row["excluded"], row["failed"]) == (1, 1, 1)


def test_a_group_only_age_shows_on_its_laptop_until_it_is_in_a_return(field):
    laptop = field.laptop("A")
    enter(laptop, "7", consent=Consent.GROUP, answers={"age": 43})

    def age(study):
        return next(
            line.text for line in transcript(study, all_cases(study)[0]) if line.name == "age"
        )

    assert age(laptop) == "43"
    with visiting(field.send(laptop), laptop.key) as returned:
        assert age(returned) == age(laptop) == "Hidden"


def test_a_new_interview_answers_the_sending_back(study):
    enter(study, "7")
    send_queries(study, [only_id(study)], "Do it again", send_back=True)
    assert threads(study)[0].waiting
    enter(study, "7")
    assert threads(study)[0].reply == "Interviewed again"
    assert [each.excluded for each in own_interviews(study)] == [False, True]


def test_excluding_a_group_only_interview_moves_no_field_check(study):
    enter(study, *"123456", consent=Consent.GROUP, interviewer="Asha", date="2027-01-04")
    before = [field_checks(study, by_day=by_day) for by_day in (False, True)]
    send_queries(study, [all_cases(study)[0].interview.id], "Again", send_back=True)
    assert field_checks(study).equals(before[0])
    assert field_checks(study, by_day=True).equals(before[1])
