import pytest

from core.errors import MineRiskError
from core.injury import change_terms, own_terms, translator_of


def test_the_command_adds_replaces_lists_and_removes_words(run, tmp_path):
    path = tmp_path / "a.minerisk"
    run("new", path)
    run("injury", "glossary", path, "Kabada=junk", "चिमटी = finger")
    run("injury", "glossary", path, "kabada=scrap")
    assert run("injury", "glossary", path, "--json").json["glossary"] == {
        "kabada": "scrap",
        "चिमटी": "finger",
    }
    left = run("injury", "glossary", path, "--remove", "KABADA", "--json")
    assert left.json["glossary"] == {"चिमटी": "finger"}
    run("injury", "glossary", path, "kabada", status=2)


def test_a_change_is_read_with_at_once(study):
    assert translator_of(study).read("चिमटी दब गई").unknown == ("चिमटी",)
    change_terms(study, {"चिमटी": "finger"})
    assert translator_of(study).read("चिमटी दब गई").english == "finger pinched"


@pytest.mark.parametrize(
    ("added", "removed", "cause"),
    [
        ({" 12 ": "twelve"}, [], "Give the word"),
        ({"गोड़": "पैर"}, [], "in English"),
        ({"god": " "}, [], "in English"),
        ({"a " * 9: "long"}, [], "at most 8 words"),
        ({"god": "x" * 101}, [], "within 100"),
        ({}, ["हाथ"], "not one of this study's"),
    ],
)
def test_a_bad_entry_is_named_and_nothing_changes(study, added, removed, cause):
    with pytest.raises(MineRiskError, match=cause):
        change_terms(study, {"kabada": "scrap"} | added, removed)
    assert own_terms(study) == {}
