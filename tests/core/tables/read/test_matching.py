import pytest

from core.tables.errors import TableError
from core.tables.parse.columns import Column
from core.tables.read.matching import Matcher, Matching
from core.tables.read.preview import Previewer
from core.tables.read.reader import read_table

COLUMNS = [
    Column("age", "How old are you?"),
    Column("f01", "Production pressure", aliases=("Q7", "उत्पादन का दबाव")),
    Column("f20", "How much does your age count?", grid_rows=("Age",)),
    Column("kind", aliases=("KIND_CD", "KIND_TEXT")),
]


def match(*headers, corrections=None):
    fields = Matcher(COLUMNS).match([[header] for header in headers], corrections or {})
    return [fields.get(position) for position in range(len(headers))]


@pytest.mark.parametrize(
    "header",
    [
        "F01",
        "q7",
        "Q 7",
        "production  PRESSURE",
        "उत्पादन का दबाव",
        "7. Production pressure",
        "factors/org/f01",
        "factors-org-f01",
        "Factors/Production pressure",
        "How much? [Production pressure]",
        "How much does it count?.Production pressure",
        "Production pressure (1-5)",
        "f01 - Pressure",
        "Q7: Production pressure",
    ],
)
def test_the_headers_that_tools_and_people_write(header):
    assert match(header) == ["f01"]


@pytest.mark.parametrize(
    "header",
    ["f011", "Q70", "f01/1", "average", "age of the truck", "Age (months)", "Q7. Shoe size", ""],
)
def test_a_header_that_only_resembles_one_is_left_alone(header):
    assert match(header) == [None]


def test_a_grid_row_called_age_is_the_factor():
    assert match("How much? [Age]", "Age") == ["f20", "age"]
    assert match("How much? [Age]") == ["f20"]


def test_the_earlier_alias_wins():
    assert match("KIND_TEXT", "KIND_CD") == [None, "kind"]


def test_a_correction_overrules_and_can_leave_a_column_out():
    assert match("age", "Umar", "f01", corrections={"umar": "age", "f01": None}) == [
        None,
        "age",
        None,
    ]


def test_a_repeated_question_is_one_field_whose_copies_must_agree(tmp_path):
    path = tmp_path / "branches.csv"
    path.write_text("Q7,Q7\n1,\n,2\n3,3\n4,5\n")
    table = read_table(path, COLUMNS)
    assert [row.values["f01"] for row in table.rows()] == ["1", "2", "3"]
    assert "disagree" in str(next(iter(table.rejected)))


def test_a_file_that_matches_nothing_is_previewed_corrected_and_remembered(tmp_path):
    path = tmp_path / "own.csv"
    path.write_text("Our survey\nUmar;Dabav\n31;4\n")
    previewer = Previewer(path, COLUMNS)
    before = previewer.preview(Matching())
    assert before.refusal
    assert [(c.header, c.examples) for c in before.columns] == [("Umar", ["31"]), ("Dabav", ["4"])]
    corrections = {"Umar": "age", "Dabav": "f01"}
    assert previewer.preview(Matching(corrections)).refusal is None

    path.write_text("DABAV,UMAR\n2,45\n")
    table = read_table(path, COLUMNS, Matching(remembered={before.layout_key: corrections}))
    assert (table.values["age"], table.values["f01"]) == (["45"], ["2"])


def test_a_matching_survives_its_file(tmp_path):
    matching = Matching({"उम्र": "age", "x": None}, sheet="North", header_row=3, day_first=False)
    matching.save(tmp_path / "matching.json")
    assert Matching.load(tmp_path / "matching.json") == matching


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not a matching file"),
        ('{"age": "age"}', "not a matching file"),
        ('{"columns": {"age": "agee"}}', "a field “agee”"),
        ('{"columns": {"Umr": "f01"}}', "a column “Umr”"),
    ],
)
def test_a_wrong_matching_file_is_refused(tmp_path, text, cause):
    (tmp_path / "m.json").write_text(text)
    (tmp_path / "a.csv").write_text("age\n30\n")
    with pytest.raises(TableError, match=cause):
        read_table(tmp_path / "a.csv", COLUMNS, Matching.load(tmp_path / "m.json"))
