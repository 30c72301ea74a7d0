from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.survey.form.answers import DECLINED, AnswerError
from core.survey.form.definitions import standard_questionnaire
from core.survey.form.questionnaire import Choice

FORM = standard_questionnaire()


@given(st.sampled_from(FORM.questions[:7]), st.text("0123456789-.,e ०३५²", max_size=4))
def test_any_keys_give_a_valid_answer_that_keys_again_or_a_plain_refusal(question, typed):
    try:
        answer = question.from_keys(typed)
    except AnswerError:
        return
    question.check(answer)
    assert question.from_keys(question.to_keys(answer)) == answer


@pytest.mark.parametrize(
    ("name", "typed", "answer"),
    [
        ("experience", "0", 0),
        ("experience", "२,५", 2.5),
        ("f01", "0", DECLINED),
        ("age", "-", DECLINED),
    ],
)
def test_zero_declines_only_where_it_is_no_answer(name, typed, answer):
    assert FORM[name].from_keys(typed) == answer


def test_a_long_scale_from_zero_keeps_its_own_numbers_and_waits_for_enter():
    question = replace(FORM["risk_type"], choices=[Choice(n, {"en": str(n)}) for n in range(11)])
    assert not question.takes_one_key
    assert [question.from_keys(typed) for typed in ("0", "10", "-")] == [0, 10, DECLINED]
