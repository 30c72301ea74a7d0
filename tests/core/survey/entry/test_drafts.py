from collections import Counter

import pytest

from core.errors import MineRiskError
from core.survey.entry.drafts import (
    DamagedDraft,
    already_interviewed,
    finish_draft,
    open_drafts,
    save_draft,
    start_draft,
)
from core.survey.form.answers import DECLINED, AnswerError
from core.survey.form.definitions import from_json, standard_questionnaire, to_json
from core.survey.form.versions import start_round
from core.survey.records.identity import parse_code
from core.survey.records.interviews import Consent
from core.survey.records.responses import load_responses


def test_the_standard_questionnaire_has_42_questions_in_both_languages():
    form = standard_questionnaire()
    assert len(form.questions) == 42
    assert [factor.name for factor in form.factors] == [f"f{n:02d}" for n in range(1, 37)]
    assert list(Counter(factor.group for factor in form.factors).values()) == [9, 11, 9, 7]
    for question in form.questions:
        for text in (question.title, question.text, *(c.label for c in question.choices)):
            assert text["en"].isascii() and not text["hi"].isascii()
    assert from_json(to_json(form)) == form


def test_declined_differs_from_not_asked(study):
    draft = start_draft(study, Consent.GROUP).with_answer("designation", DECLINED)
    save_draft(study, draft)
    assert open_drafts(study) == [draft]
    assert draft.route.resumption().name == "age"
    assert parse_code(finish_draft(study, draft))
    assert list(load_responses(study).declined.loc[0, ["designation", "age"]]) == [True, False]
    assert open_drafts(study) == []


@pytest.mark.parametrize(
    ("name", "answer"),
    [("f01", 0), ("f01", 6), ("age", 7), ("age", float("nan")), ("gender", 1), ("experience", 20)],
)
def test_an_impossible_answer_is_refused(study, name, answer):
    draft = start_draft(study, Consent.GROUP).with_answer("age", 25)
    with pytest.raises(AnswerError):
        draft.with_answer(name, answer)


def test_an_age_changed_after_the_experience_is_checked_at_the_finish(study):
    draft = start_draft(study, Consent.GROUP).with_answer("experience", 30)
    with pytest.raises(AnswerError, match="does not fit an age of 25"):
        finish_draft(study, draft.with_answer("age", 25))


def test_a_draft_cannot_be_finished_twice(study):
    draft = start_draft(study, Consent.GROUP)
    finish_draft(study, draft)
    with pytest.raises(MineRiskError, match="no longer open"):
        finish_draft(study, draft)


@pytest.mark.parametrize("state", ["{", "[]", '{"consent": "group"}', "null"])
def test_a_bad_draft_blocks_no_other(study, state):
    bad, good = start_draft(study, Consent.GROUP), start_draft(study, Consent.GROUP)
    study.rows("UPDATE drafts SET state = ? WHERE id = ?", (state, bad.interview.id))
    assert open_drafts(study) == [DamagedDraft(bad.interview.id), good]


def test_a_group_only_number_catches_duplicates_but_is_never_stored(study):
    draft = start_draft(study, Consent.GROUP, "X00123")
    assert "X00123" not in str([*map(tuple, study.rows("SELECT * FROM drafts"))])
    finish_draft(study, draft)
    assert "X00123" not in str([*map(tuple, study.rows("SELECT * FROM revisions"))])
    assert already_interviewed(study, "x००१२३")
    assert not already_interviewed(study, "X123")
    start_round(study, "Round 2")
    assert not already_interviewed(study, "X00123")


def test_practice_neither_counts_nor_uses_up_a_number(study):
    finish_draft(study, start_draft(study, Consent.INDIVIDUAL, "5", practice=True))
    assert not already_interviewed(study, "5")
    assert (len(load_responses(study).frame), len(load_responses(study).counted)) == (1, 0)
