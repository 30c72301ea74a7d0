import pytest

from core.survey.form.expressions import ExpressionError, check_expression, holds

VALUES = {
    "age": 35.0,
    "blank": "",
    "level": "3",
    "seen": "roof belt",
    "mod": 1.0,
    "day": "2020-03-01",
}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("${age} > 30 and ${level} = 3", True),
        ("${age} = '35'", True),
        ("${blank} > 30 or ${blank} < 30 or ${blank} = 0", False),
        ("${blank} = '' and ${age} != ''", True),
        ("selected(${seen}, 'belt') and not(selected(${seen}, 'bel'))", True),
        ("count-selected(${seen}) = 2", True),
        ("if(${age} div 0 > 1, 1, 2) = 2", True),
        ("${age} mod 2 = ${mod}", True),
        ("${age}-1 = 34", True),
        ("${day} - date('2020-02-28') = 2 and ${day} < today()", True),
        ("regex(., '^[0-9]{4}$') and string-length(.) = 4", True),
        ("${level} = ‘3’", True),
    ],
)
def test_expressions_mean_what_they_do_on_a_phone(expression, expected):
    assert holds(expression, VALUES, "0123") is expected


@pytest.mark.parametrize(
    "expression",
    [
        "doc('form.xml')",
        "pulldata('a', 'b', 'c', 1)",
        "../age > 1",
        "${age} >",
        "selected(1)",
        "(" * 900 + "1" + ")" * 900,
    ],
)
def test_what_cannot_be_worked_out_is_refused(expression):
    with pytest.raises(ExpressionError, match="cannot be worked out"):
        check_expression(expression)
