from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.survey.form.answers import DECLINED, AnswerError
from core.survey.form.definitions import standard_questionnaire
from core.survey.form.question_types import Date, FreeText, MultipleChoice, Number
from core.survey.form.questionnaire import Choice

FORM = standard_questionnaire()
PLAIN = {"name": "q", "key": "q"}
DOZEN = [Choice(n, {"en": f"Item {n}"}) for n in range(1, 13)]
OF_EVERY_TYPE = [
    *FORM.questions[:7],
    MultipleChoice(**PLAIN, choices=FORM["risk_type"].choices),
    MultipleChoice(**PLAIN, choices=DOZEN, off_scale=FORM["f01"].off_scale),
    Number(**PLAIN),
    Number(**PLAIN, maximum=5, whole=True),
    FreeText(**PLAIN),
    Date(**PLAIN),
]


@settings(max_examples=400)
@given(st.sampled_from(OF_EVERY_TYPE), st.text("0123456789-.,e ०३५²", max_size=4))
def test_any_keys_give_a_valid_answer_that_keys_again_or_a_plain_refusal(question, typed):
    try:
        answer = question.from_keys(typed)
    except AnswerError:
        return
    question.check(answer)
    assert question.from_keys(question.to_keys(answer)) == answer
    assert question.from_text(str(answer)) == answer
    assert question.show(answer)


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


@pytest.mark.parametrize("typed", ["1-2-2020", "01/02/2020", "०१०२२०२०", "2020-02-01"])
def test_a_date_is_keyed_day_first(typed):
    assert Date(**PLAIN).from_keys(typed) == "2020-02-01"


@pytest.mark.parametrize("typed", ["30-02-2020", "1-2-20", "20200201", "soon"])
def test_a_date_that_is_impossible_or_unclear_is_refused(typed):
    with pytest.raises(AnswerError, match="day-month-year"):
        Date(**PLAIN).from_keys(typed)


def test_one_and_two_are_never_twelve():
    question = MultipleChoice(**PLAIN, choices=DOZEN)
    assert [question.from_keys(typed) for typed in ("2 1", "12")] == ["1 2", "12"]
    assert [question.cell_parser()(cell) for cell in ("1 2", "Item 12; Item 3")] == ["1 2", "3 12"]
