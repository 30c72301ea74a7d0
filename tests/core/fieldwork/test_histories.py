"""Whatever happens in the field, any order and any repetition of merges give the same study."""

from contextlib import suppress
from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.errors import MineRiskError
from core.fieldwork.merging import undo_merge
from core.fieldwork.supervision.queries import add_note, reply_to, send_queries, threads
from core.fieldwork.withdrawal import withdraw
from core.study.erasure import erased_interviews, withdrawn_people
from core.survey.records.cases import all_cases
from core.survey.records.corrections import correct, settle
from core.survey.records.identity import withdrawal_code
from core.survey.records.interviews import read_revisions
from core.survey.sampling.calls import Outcome, last_visits, record_outcome
from core.survey.store import revisions as stored
from tests.fieldwork import Field, enter, merge_files

ACTIONS = [
    *["enter"] * 6,
    *["edit"] * 3,
    *["send", "merge"] * 2,
    *["renumber", "copy", "withdraw", "withdraw by code", "visit", "pack", "undo"],
    *["note", "query", "reply", "exclude", "narrow"],
]


def act(field, files, sticks, action, who, what):
    """`files` begins with the office."""
    study, number = files[who % len(files)], str(what % 12)
    cases = all_cases(study)
    case = cases[what % len(cases)] if cases else None
    on_laptop = study is not field.office
    match action:
        case "enter":
            enter(study, number, answers={"f01": 1 + what % 5})
        case "edit" if case and case.conflict:
            settle(study, case, case.revisions[-1], "Settled")
        case "edit" if case:
            correct(study, case, {"f02": str(1 + what % 5)}, "Edited")
        case "renumber" if case:
            correct(study, case, {"respondent_id": number}, "Mistyped")
        case "narrow" if case:
            correct(study, case, {"consent": "group"}, "Asked to")
        case "note" if case:
            add_note(study, case.interview.id, "Others were listening")
        case "query" | "exclude" if case:
            send_queries(study, [case.interview.id], "Why?", send_back=action == "exclude")
        case "reply" if waiting := [each for each in threads(study) if each.waiting]:
            reply_to(study, waiting[0].id, "Corrected")
        case "withdraw":
            withdraw(study, number)
        case "withdraw by code" if case:
            withdraw(study, withdrawal_code(study, case.interview.id))
        case "visit":
            record_outcome(study, str(what % 2), list(Outcome)[what % len(Outcome)])
        case "copy" if on_laptop:
            files.append(field.clone(study))
        case "send" if on_laptop:
            sticks.append(field.send(study))
        case "pack" if on_laptop:
            field.update(study)
        case "merge" if on_laptop:
            sticks.append(field.send(study))
            merge_files(field.office, sticks[-1])
        case "undo":
            undo_merge(field.office)


def erased_in_error(*studies):
    """Interviews that a copy erased under a mistyped number, before it heard of the mending."""
    ever = {each for study in studies for each in study.column("SELECT interview FROM erased")}
    return ever - erased_interviews(studies[0])


def contents(study, without):
    return (
        {r.id: r.interview.answers for r in read_revisions(study) if r.interview.id not in without},
        {} if without else {c.revisions[0].id: (c.interview, c.conflict) for c in all_cases(study)},
        withdrawn_people(study),
        sorted(each for each in threads(study) if each.interview not in without),
        sorted(last_visits(study, "1")),
    )


def test_any_order_and_any_repetition_give_the_same_study(field):
    blank = [field.office, field.laptop("A"), field.laptop("B")]

    @settings(max_examples=4, phases=[Phase.generate])  # A seed does not shrink.
    @given(st.integers(0, 2**32))
    def check(seed):
        # Lists drawn by hypothesis lean to the simple, and seldom tangle laptops as these do.
        random = Random(seed)
        history = [(random.choice(ACTIONS), *random.sample(range(60), 2)) for _ in range(55)]
        with Field(field.office) as run:
            files, sticks = [run.clone(study) for study in blank], []
            run.office = files[0]
            for step in history:
                with suppress(MineRiskError):
                    act(run, files, sticks, *step)
            sticks += [run.send(laptop) for laptop in files[1:]]
            entered = [revision for study in files for revision in read_revisions(study)]

            at_once, one_by_one = run.clone(run.office), run.clone(run.office)
            merge_files(at_once, *sticks)
            repeated = sticks + random.sample(sticks, 2)
            random.shuffle(repeated)
            for stick in repeated:
                merge_files(one_by_one, stick)
            unlucky = erased_in_error(at_once, one_by_one)
            assert contents(one_by_one, unlucky) == contents(at_once, unlucky)

            revisions, cases, withdrawn, *_ = contents(at_once, set())
            for study in files:
                assert withdrawn >= set(study.column("SELECT token FROM withdrawals"))
            erased = erased_interviews(at_once)
            assert {r.id for r in entered if r.interview.id not in erased} <= revisions.keys()
            excluded = stored.excluded(at_once)
            people = [each.person for each, _ in cases.values() if each.id not in excluded]
            assert len(people) == len(set(people)) and withdrawn.isdisjoint(people)

    check()
