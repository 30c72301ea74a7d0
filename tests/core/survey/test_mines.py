from collections import Counter

import pytest

from core.errors import MineRiskError
from core.fieldwork import join, make_pack, merge, read_returns, send
from core.injury.register.incident_import import import_incidents
from core.study.imports import undo_import
from core.survey import mines
from core.survey.exchange.survey_import import import_survey
from core.survey.records.cases import all_cases
from core.survey.sampling.draw import Design, draw_sample
from core.survey.sampling.plan import load_draws, load_plan
from core.survey.sampling.roster import import_roster


@pytest.fixture
def load(study, tmp_path):
    def load(importer, text, **options):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        return importer(study, tmp_path / "in.csv", **options)

    return load


@pytest.fixture
def filled(study, load):
    rows = "".join(f"{n},fitter,{'North UG' if n < 4 else 'Pit 2'}\n" for n in range(10))
    load(import_roster, f"emp no,post,mine\n{rows}")
    load(import_survey, "mine,f01\nnorth ug,1\nPit 2,2\n")
    load(import_incidents, "mine,narrative\nNORTH UG,Fell\nGDK 11A,Slipped\n4601234,Tripped\n")


def counts(study):
    return {m.name: (m.workers, m.interviews, m.incidents) for m in mines.describe_mines(study)}


def test_all_records_share_one_list_in_the_case_first_given(study, filled):
    assert counts(study) == {"GDK 11A": (0, 0, 1), "North UG": (4, 1, 1), "Pit 2": (6, 1, 0)}
    assert study.column("SELECT mine FROM incidents ORDER BY id") == [
        "North UG",
        "GDK 11A",
        "4601234",
    ]


def test_a_rename_reaches_every_record_and_later_files(study, load, filled):
    mines.rename_mine(study, "north ug", "Uttar")
    assert all_cases(study)[0].interview.mine == "Uttar"
    assert load(import_incidents, "mine,narrative\nNorth UG,Fell\nNorth UG,Cut\n").added == 1
    assert counts(study)["Uttar"] == (4, 1, 2)
    with pytest.raises(MineRiskError, match="merge them"):
        mines.rename_mine(study, "Uttar", "pit 2")
    assert undo_import(study, 1).removed == 10


def test_a_merge_adds_up_the_strata_of_a_sample(study, filled):
    draw_sample(study, Design(size=5, by=("mine",)))
    mines.merge_mines(study, "Pit 2", "North UG")
    [stratum] = load_plan(study).strata
    assert (stratum.cell.mine, stratum.population, stratum.target) == ("North UG", 10, 5)
    assert {draw.worker.mine for draw in load_draws(study)} == {"North UG"}
    assert counts(study) == {"GDK 11A": (0, 0, 1), "North UG": (10, 2, 1)}


def test_only_a_mine_without_records_can_be_removed(study, filled):
    assert mines.add_mine(study, " New  pit ") == "New pit"
    mines.remove_mine(study, "new pit")
    with pytest.raises(MineRiskError, match="Merge it"):
        mines.remove_mine(study, "Pit 2")
    assert mines.all_mines(study) == ["GDK 11A", "North UG", "Pit 2"]


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("North U/G", "North UG", True),
        ("South O.C.P. II", "South OCP-II", True),
        ("Kusmunda Colliery", "Kusmunda", True),
        ("Kusumunda", "Kusmunda", True),
        ("South OCP-III", "South OCP-II", False),
        ("Kusmunda East", "Kusmunda West", False),
        ("Colliery A", "Colliery B", False),
        ("North", "South", False),
        ("Sim. South", "Simulated South", True),
        ("North", "Northeast", False),
        ("Kajora UG", "Kajora", True),
        ("Kajora UG", "Kajora OCP", False),
        ("North Underground", "North UG", True),
    ],
)
def test_which_spellings_are_suggested_as_one(one, other, alike):
    assert bool(mines.similar_mine(one, [other])) == alike


def test_a_laptop_gets_the_list_and_its_old_spelling_comes_back_renamed(study, tmp_path, filled):
    pack = make_pack(study, tmp_path / "a.mrpack", "A")
    laptop, _ = join(pack.path, pack.passphrase, tmp_path / "A.minerisk")
    with laptop:
        assert mines.all_mines(laptop) == ["GDK 11A", "North UG", "Pit 2"]
        (tmp_path / "in.csv").write_text("mine,f01\nPIT 2,5\n")
        import_survey(laptop, tmp_path / "in.csv")
        sent = send(laptop, tmp_path / "a.mrreturn")
    mines.rename_mine(study, "Pit 2", "Dakshin")
    merge(study, read_returns(study, [sent.path]))
    assert {case.interview.mine for case in all_cases(study)} == {"North UG", "Dakshin"}


def test_two_kinds_of_mine_are_not_both_suggested_as_the_listed_one(study):
    mines.add_mine(study, "Kajora")
    names = ["Kajora UG", "Kajora OCP"]
    assert list(mines.MineNames(study).doubts(Counter(names)).values()) == names
