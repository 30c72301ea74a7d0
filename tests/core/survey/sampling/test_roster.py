import pytest
import xlsxwriter

from core.errors import MineRiskError
from core.survey.sampling.draw import Design, sample_roster
from core.survey.sampling.roster import import_roster, load_roster
from core.tables.read.matching import Matching
from tests.fieldwork import roster_rows, write_roster


def listed(study):
    return sorted(worker[1:5] for worker in load_roster(study))


def test_a_roster_is_read_as_offices_type_it(study, tmp_path):
    path = tmp_path / "staff.csv"
    path.write_text(
        "Staff of the area\n\nS. No;EMP NO;Employee Name;POST;Colliery\n"
        "1;007;Ram  Munda;Overman;North\n2;००८;सीता;अधिकारी;NORTH.\n\n3;9;Anil;worker;North\n",
        encoding="utf-8",
    )
    assert import_roster(study, path).added == 3
    assert listed(study) == [
        ("007", "Ram Munda", "supervisor", "North"),
        ("008", "सीता", "executive", "North"),
        ("9", "Anil", "non_executive", "North"),
    ]


def test_bad_rows_are_named_and_the_rest_load(study, tmp_path):
    good = ("1", "A", "worker", "North")
    rows = [good, good, ("1", "B", "worker", "North"), ("", "C", "worker", ""), ("2", "D", "", "")]
    receipt = import_roster(study, write_roster(tmp_path / "r.csv", [*rows, ("3", "E", "x", "")]))
    assert (receipt.added, receipt.skipped) == (1, 1)
    assert [rejection.row for rejection in receipt.rejected] == [4, 5, 6, 7]
    assert "row 2 has this number" in str(next(iter(receipt.rejected)))


def test_a_second_file_adds_and_updates_unless_it_replaces(study, tmp_path):
    import_roster(study, write_roster(tmp_path / "all.csv"))
    later = write_roster(
        tmp_path / "few.csv", [("E0000", "", "manager", ""), ("X", "", "miner", "")]
    )
    receipt = import_roster(study, later)
    assert (receipt.added, receipt.updated, len(listed(study))) == (1, 1, 201)
    assert listed(study)[0] == ("E0000", "Worker 0", "executive", "North")
    assert "199" in import_roster(study, later, replace=True).notes[-1]
    assert len(listed(study)) == 2


def test_a_refused_sample_leaves_the_roster_as_it_was(study, tmp_path):
    import_roster(study, write_roster(tmp_path / "all.csv"))
    with pytest.raises(MineRiskError, match="more than the 5 workers"):
        sample_roster(study, write_roster(tmp_path / "few.csv", roster_rows()[:5]), Design(size=9))
    useless = write_roster(tmp_path / "bad.csv", [("1", "A", "astronaut", "")])
    assert "No sample" in sample_roster(study, useless, Design(size=9)).summary("worker")
    assert len(listed(study)) == 200


def test_job_titles_are_placed_by_their_trade_or_refused(study, tmp_path):
    titles = {
        "Dumper Operator Gr. II": "non_executive",
        "Gen. Mazdoor Cat-I": "non_executive",
        "Manager's driver": "non_executive",
        "Non-Executive": "non_executive",
        "Sr. Mining Sardar": "supervisor",
        "Asst. Foreman (E&M)": "supervisor",
        "assistant manager": "executive",
        "PA to General Manager": None,
        "Sr. non executive": None,
        "Overman/Manager": None,
        "Surveyor": None,
    }
    rows = [(f"{number:02}", title, title, "") for number, title in enumerate(titles)]
    receipt = import_roster(study, write_roster(tmp_path / "r.csv", rows))
    assert {name: post for _, name, post, _ in listed(study)} == {
        title: post for title, post in titles.items() if post
    }
    assert len(receipt.rejected) == 4


def test_those_who_have_left_are_named_and_not_listed(study, tmp_path):
    header = ["Emp No", "First Name", "Last Name", "Post", "Status"]
    sheets = {
        "Present": [["1", "Ram", "Bauri", "Miner", "Active"], ["2", "Shyam", "", "Miner", "Left"]],
        "Left bank": [["3", "Mohan", "", "Miner", "Retiring in May"]],
        "Retired": [["4", "Sohan", "Das", "Miner", ""]],
    }
    with xlsxwriter.Workbook(path := tmp_path / "staff.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate([header, *rows]):
                sheet.write_row(at, 0, row)
    notes = " ".join(import_roster(study, path).notes)
    assert [worker[:2] for worker in listed(study)] == [("1", "Ram Bauri"), ("3", "Mohan")]
    assert "left the mine: row 3 of sheet “Present”; row 2 of sheet “Retired”" in notes
    assert import_roster(study, path, matching=Matching(sheet="Retired")).added == 1
