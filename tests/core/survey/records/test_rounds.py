import pytest

from core.errors import MineRiskError
from core.survey.exchange.survey_import import import_survey
from core.survey.form.versions import current_round, start_round
from core.survey.records.interviews import add_interviews
from core.survey.records.listing import load_listing
from core.survey.records.rounds import rename_round, reorder_rounds, round_titles
from tests.support import interview


def bring_in(study, tmp_path, *listed):
    rows = "".join(f"{each},3\n" for each in listed)
    (path := tmp_path / "in.csv").write_text(f"round,date,risk_frequency\n{rows}")
    return import_survey(study, path)


def titles(study):
    return list(round_titles(study).values())


@pytest.mark.parametrize(
    ("listed", "in_order"),
    [
        (["10,", "2,"], ["1", "2", "10"]),
        (["2026,", "2025,"], ["1", "2025", "2026"]),
        (["After,2026-11-20", "Pilot,", "Before,2026-01-20"], ["1", "Before", "Pilot", "After"]),
    ],
)
def test_rounds_are_in_order_whichever_a_file_lists_first(study, tmp_path, listed, in_order):
    bring_in(study, tmp_path, *listed)
    assert titles(study) == in_order


@pytest.mark.parametrize("older", ["2,2024-05-01", "Baseline,2024-05-01", "2024,"])
def test_an_old_survey_imported_after_this_year_s_comes_first(study, tmp_path, older):
    add_interviews(study, [interview(study, date="2026-10-01")])
    bring_in(study, tmp_path, older)
    assert titles(study) == [older.split(",")[0], "1"]


def test_one_laptop_s_wrong_clock_moves_nothing(study):
    add_interviews(study, [interview(study, date="2026-03-01")])
    start_round(study, "2")
    days = ["2001-01-01"] * 2 + ["2026-10-01"] * 3
    add_interviews(study, [interview(study, date=day) for day in days])
    assert titles(study) == ["1", "2"]


def test_the_officer_s_order_holds_until_it_is_taken_back(study, tmp_path):
    bring_in(study, tmp_path, "1,2025-01-01", "2,2026-01-01")
    reorder_rounds(study, ["2", "1"])
    start_round(study, "3")
    assert titles(study) == ["2", "1", "3"]
    reorder_rounds(study, [])
    assert titles(study) == ["1", "2", "3"]


def test_a_renamed_round_answers_to_both_names(study, tmp_path):
    bring_in(study, tmp_path, "1,2026-01-01")
    rename_round(study, "Round 1", "Pilot")
    assert bring_in(study, tmp_path, "1,2026-01-01").added == 0
    assert bring_in(study, tmp_path, "pilot,2026-01-02").added == 1
    assert titles(study) == load_listing(study).values("round") == ["Pilot"]
    assert current_round(study) == "1"
    start_round(study, "2")
    for taken in ("pilot", "1"):
        with pytest.raises(MineRiskError, match="means round Pilot"):
            rename_round(study, "2", taken)
