import itertools
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.demo.injuries import simulate_incidents
from core.errors import MineRiskError
from core.injury.register.entry import (
    find_incident,
    revise_incident,
)
from core.injury.register.frames import load_frame, read_frame
from core.injury.register.incident_import import add_incidents, import_incidents
from core.injury.register.incidents import Stage
from core.injury.store.incident_rows import count_incidents
from core.progress import Cancelled, Progress
from core.survey.sampling.plan import mine_key
from core.tables.read.matching import Matching
from tests.incidents import ending, ending_of, log

HEADER = (
    "MINE_ID,DOCUMENT_NO,ACCIDENT_DT,ACCIDENT_TIME,DEGREE_INJURY_CD,CLASSIFICATION_CD,"
    "CLASSIFICATION,INJ_BODY_PART_CD,DAYS_LOST,RETURN_TO_WORK_DT,NARRATIVE,CLOSED_DOC_NO"
)
KNEE = {
    "MINE_ID": "0100003",
    "DOCUMENT_NO": "220230010001",
    "ACCIDENT_DT": "03/14/2023",
    "ACCIDENT_TIME": "0015",
    "DEGREE_INJURY_CD": "03",
    "CLASSIFICATION_CD": "09",
    "CLASSIFICATION": "HANDLING OF MATERIALS",
    "INJ_BODY_PART_CD": "512",
    "NARRATIVE": "He slipped on ice and twisted his knee.",
}
CLOSED = KNEE | {"DAYS_LOST": "12", "RETURN_TO_WORK_DT": "03/30/2023"}
AS_EXCEL_SAVES = {
    "MINE_ID": "100003",
    "DOCUMENT_NO": "2.2023E+11",
    "ACCIDENT_DT": "14/03/2023",
    "ACCIDENT_TIME": "15",
    "DEGREE_INJURY_CD": "3",
    "CLASSIFICATION_CD": "9",
}


@pytest.fixture
def write(tmp_path):
    names = itertools.count()

    def write(*rows, header=HEADER):
        lines = [
            row if isinstance(row, str) else ",".join(row.get(n, "") for n in header.split(","))
            for row in rows
        ]
        path = tmp_path / f"{next(names)}.csv"
        path.write_text("\n".join([header, *lines]), encoding="utf-8")
        return path

    return write


def counts(receipt):
    return receipt.added, receipt.updated, receipt.skipped, len(receipt.rejected)


def test_msha_rows_become_the_canonical_frame(write):
    (row,) = read_frame(write(CLOSED)).to_dict("records")
    assert {name: value for name, value in row.items() if value == value} == {
        "returned": "2023-03-30",
        "stage": Stage.CLOSED,
        "document_no": "220230010001",
        "date": "2023-03-14",
        "narrative": KNEE["NARRATIVE"],
        "outcome": "03",
        "days_lost": 12,
        "body_part": "512",
        "classification": "09",
        "mine": "0100003",
        "accident_time": 15,
    }


def test_what_excel_saves_reads_the_same_but_for_the_ruined_number(write):
    saved, clean = read_frame(write(CLOSED | AS_EXCEL_SAVES)), read_frame(write(CLOSED))
    assert saved.pop("document_no").isna().all()
    assert saved.equals(clean.drop(columns="document_no"))


def test_the_official_layout_reads_from_its_zip(tmp_path):
    row = CLOSED | {"NARRATIVE": 'A 6" pipe at 200° hit the "A" frame and his knee.'}
    names = HEADER.split(",")
    text = "|".join(names) + "\r\n" + "|".join(f'"{row.get(n, "")}"' for n in names) + "\r\n"
    with zipfile.ZipFile(tmp_path / "Accidents.zip", "w") as archive:
        archive.writestr("Accidents.txt", text.encode("latin-1"))
    assert list(read_frame(tmp_path / "Accidents.zip")["narrative"]) == [row["NARRATIVE"]]


def test_an_extract_without_codes_reads_msha_wordings(write):
    path = write(
        "Fell.,FATALITY", "Cut.,DAYS AWAY FROM WORK ONLY", header="NARRATIVE,DEGREE_INJURY"
    )
    assert list(read_frame(path)["outcome"]) == ["01", "03"]


def test_a_shifted_row_is_rejected_by_name_and_the_rest_load(study, write):
    shifted = KNEE | {"DOCUMENT_NO": "220220530001", "CLASSIFICATION_CD": "FIRE"}
    receipt = import_incidents(study, write(KNEE, shifted))
    assert counts(receipt) == (1, 0, 0, 1)
    assert "220220530001" in str(next(iter(receipt.rejected)))


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_any_order_of_files_gives_one_closed_incident(study, write, order):
    files = [
        write(KNEE),
        write(CLOSED | {"DOCUMENT_NO": ""}),
        write(KNEE | AS_EXCEL_SAVES | {"NARRATIVE": "HE SLIPPED ON ICE  AND TWISTED HIS KNEE"}),
        write(KNEE | {"DOCUMENT_NO": "220230000000"}, header=HEADER.replace("ACCIDENT_TIME,", "")),
    ]
    for place in order:
        import_incidents(study, files[place])
    (row,) = load_frame(study).to_dict("records")
    assert (row["stage"], row["days_lost"]) == (Stage.CLOSED, 12)
    assert (row["document_no"], row["accident_time"]) == (KNEE["DOCUMENT_NO"], 15)


def test_a_case_closes_and_never_reopens(study, write):
    assert counts(import_incidents(study, write(KNEE))) == (1, 0, 0, 0)
    assert find_incident(study, 1)["stage"] == Stage.OPEN
    closed = CLOSED | {"DEGREE_INJURY_CD": "04", "NARRATIVE": "Reworded when it closed."}
    assert counts(import_incidents(study, write(closed))) == (0, 1, 0, 0)
    assert counts(import_incidents(study, write(KNEE | {"DAYS_LOST": "40"}))) == (0, 0, 1, 0)
    assert ending_of(find_incident(study, 1)) == ending("04", 12)
    assert counts(import_incidents(study, write(closed | {"DOCUMENT_NO": ""}))) == (0, 0, 1, 0)


def test_two_people_from_one_accident_stay_two_and_keep_their_own_days(study, write):
    first = KNEE | {"DOCUMENT_NO": ""}
    second = first | {"INJ_BODY_PART_CD": "520"}
    assert import_incidents(study, write(first, second)).added == 2
    receipt = import_incidents(study, write(CLOSED | {"INJ_BODY_PART_CD": "520"}, first))
    assert counts(receipt) == (0, 1, 1, 0)
    assert [find_incident(study, n)["days_lost"] for n in (1, 2)] == [None, 12]


@pytest.mark.parametrize(
    "difference",
    [
        {"DOCUMENT_NO": "220230010002"},
        {"DOCUMENT_NO": "", "MINE_ID": "0100004"},
        {"DOCUMENT_NO": "", "ACCIDENT_TIME": "0930"},
        {"DOCUMENT_NO": "", "ACCIDENT_DT": "03/15/2023"},
    ],
)
def test_a_like_narrative_is_another_incident_if_its_identity_differs(study, write, difference):
    import_incidents(study, write(KNEE))
    assert import_incidents(study, write(KNEE | difference)).added == 1


def test_a_number_twice_in_one_file_is_one_incident(study, write):
    assert counts(import_incidents(study, write(KNEE, CLOSED, KNEE))) == (1, 1, 1, 0)
    assert find_incident(study, 1)["days_lost"] == 12


@given(st.lists(st.lists(st.tuples(st.integers(0, 7), st.booleans()), unique_by=lambda r: r[0])))
def test_overlapping_extracts_double_nothing(study, extracts):
    with study.transaction() as connection:
        connection.execute("DELETE FROM incidents")
        incidents = simulate_incidents(8)
        for extract in extracts:
            rows = [
                incidents[at] | {"document_no": f"22023001000{at + 1}" if numbered else None}
                for at, numbered in extract
            ]
            add_incidents(study, rows)
        assert count_incidents(study) == len({at for extract in extracts for at, _ in extract})


def test_a_register_brings_its_own_headers_and_outcome_names(study, write):
    path = write(
        "1,25/01/2024,Roof fell on him,Fatality,,Head,2:30 pm",
        "2,26/01/2024,Broke his leg,SERIOUS,45 days,Left leg,",
        "3,27/01/2024,Cut his thumb,Minor ,Nil,finger or thumb,0915",
        "4,28/01/2024,Hurt his back,Pending,,,",
        "Total,,,,45,,",
        header="Sl no,Date of Accident,Brief Description,Severity,Man-days lost,Part of body,Time",
    )
    assert counts(import_incidents(study, path)) == (4, 0, 0, 0)
    frame = load_frame(study).fillna({"outcome": "", "body_part": "", "days_lost": -1})
    assert list(frame["outcome"]) == ["fatal", "serious", "minor", ""]
    assert list(frame["body_part"]) == ["100", "Left leg", "340", ""]
    assert list(frame["days_lost"]) == [-1, 45, 0, -1]
    assert list(frame["stage"]) == [Stage.CLOSED] * 3 + [Stage.AWAITING]


def test_typing_habits_do_not_make_new_outcomes_or_mines(write):
    rows = ["Fell;Minor.;Moonidih.;1.200", "Fell; MINOR;ｍｏｏｎｉｄｉｈ;1,200"]
    frame = read_frame(write(*rows, header="Description;Severity;Mine;Days lost"))
    assert frame[["outcome", "days_lost"]].to_numpy().tolist() == [["minor", 1200]] * 2
    assert set(map(mine_key, frame["mine"])) == {"moonidih"}


def test_a_numeric_scale_of_its_own_is_not_taken_for_msha_codes(study, write):
    receipt = import_incidents(study, write("Grazed his arm,1", header="Description,Severity"))
    assert counts(receipt) == (0, 0, 0, 1)
    assert "scale of your own" in next(iter(receipt.rejected)).cause


def test_an_unrecognised_outcome_column_is_pointed_out_and_can_be_matched_later(study, write):
    path = write("Cut his thumb,Grade B", header="Description,Grade")
    assert "No column of outcomes" in import_incidents(study, path).notes[0]
    assert counts(import_incidents(study, path, Matching({"Grade": "outcome"}))) == (0, 1, 0, 0)


def test_a_file_without_narratives_is_refused(study, write):
    with pytest.raises(MineRiskError, match="Narrative"):
        import_incidents(study, write("2024-01-01,minor", header="Date,Outcome"))


def test_corrections_by_hand_survive_another_import(study, write):
    path = write(CLOSED | {"DOCUMENT_NO": ""})
    import_incidents(study, path)
    edit = {"narrative": "Told better.", "date": None, "returned": None, "body_part": "520"}
    revise_incident(study, 1, edit | ending("03", 9), "Corrected")
    receipt = import_incidents(study, path)
    assert receipt.added == 0
    assert "1 closed case differently" in receipt.notes[0]
    kept = find_incident(study, 1)
    assert (kept["narrative"], kept["body_part"], kept["days_lost"]) == ("Told better.", "520", 9)


def test_a_file_completes_an_incident_entered_by_hand(study, write):
    number = log(study, KNEE["NARRATIVE"], date(2023, 3, 14), {})
    revise_incident(study, number, ending("03", 4, still_open=True))
    assert counts(import_incidents(study, write(CLOSED))) == (0, 1, 0, 0)
    assert ending_of(find_incident(study, number)) == ending("03", 12)


def test_a_cancel_while_saving_leaves_nothing(study, write):
    progress = Progress(lambda update: "Saving" in update.message and progress.cancel())
    with pytest.raises(Cancelled):
        import_incidents(study, write(KNEE), progress=progress)
    assert count_incidents(study) == 0


def test_a_narrative_edited_in_the_file_is_neither_doubled_nor_lost(study, write):
    knee = KNEE | {"DOCUMENT_NO": ""}
    thumb = knee | {"NARRATIVE": "The knife slipped and cut his thumb."}
    import_incidents(study, write(thumb, knee))
    edited = knee | {"NARRATIVE": f"{knee['NARRATIVE']} It needed surgery.", "DAYS_LOST": "40"}
    path = write(thumb | {"ACCIDENT_DT": "someday"}, thumb, edited)
    receipt = import_incidents(study, path)
    assert counts(receipt) == (0, 0, 1, 2)
    assert [each.row for each in receipt.rejected if "new wording" in each.cause] == [4]
    revise_incident(study, 2, {"narrative": edited["NARRATIVE"]}, "Reworded")
    assert counts(import_incidents(study, path)) == (0, 1, 1, 1)
    assert (count_incidents(study), find_incident(study, 2)["days_lost"]) == (2, 40)


def test_a_second_person_with_a_like_narrative_is_added(study, write):
    knee = KNEE | {"DOCUMENT_NO": ""}
    second, third = (knee | {"NARRATIVE": f"{who} {knee['NARRATIVE']}"} for who in ("B:", "C:"))
    import_incidents(study, write(knee))
    assert counts(import_incidents(study, write(knee, second))) == (1, 0, 1, 0)
    assert counts(import_incidents(study, write(third))) == (1, 0, 0, 0)


OWN = "Report no,Date,Mine,What happened,Part of body"


@pytest.mark.parametrize("number", ["17", "ACC/2024/17", "220230010001"])
@pytest.mark.parametrize("day", ["2024-03-15", "2023-03-14"])
def test_a_corrected_date_corrects_the_incident_with_that_number(study, write, number, day):
    first = write(f"{number},2024-03-14,North,He fell from a ladder.,knee", header=OWN)
    import_incidents(study, first)
    later = write(f"{number},{day},North,He fell from a ladder. It was wet.,knee", header=OWN)
    assert counts(import_incidents(study, later)) == (0, 1, 0, 0)
    assert counts(import_incidents(study, first)) == (0, 0, 1, 0)
    assert list(load_frame(study)["date"]) == [day]


@pytest.mark.parametrize(
    "row",
    [
        "17,2025-02-01,North,Fall of person,",
        "17,2024-03-15,East,Fall of person,",
        "17,2024-04-20,North,A tub ran over his foot,",
        "18,2024-03-15,North,Fall of person,",
    ],
)
def test_a_number_used_again_is_another_incident(study, write, row):
    import_incidents(study, write("17,2024-03-14,North,Fall of person,", header=OWN))
    assert counts(import_incidents(study, write(row, header=OWN))) == (1, 0, 0, 0)


def test_two_people_under_one_number_both_get_the_corrected_date(study, write):
    for day, parts in [(14, ["knee", "ankle"]), (15, ["ankle", "knee"])]:
        rows = [f"A7,2024-03-{day},North,The roof fell.,{part}" for part in parts]
        import_incidents(study, write(*rows, header=OWN))
    stored = load_frame(study)[["date", "body_part"]].to_numpy().tolist()
    assert stored == [["2024-03-15", "512"], ["2024-03-15", "520"]]


UNNAMED = "Date,What happened,Outcome,Days lost,Part of body"


@pytest.mark.parametrize("second", ["serious,30,ankle", "fatal,,head", "fatal,,"])
def test_a_second_person_in_a_file_of_their_own_is_kept_and_pointed_out(study, write, second):
    files = [
        write(f"2024-03-14,The roof fell.,{person}", header=UNNAMED)
        for person in ("minor,2,knee", second)
    ]
    receipts = [import_incidents(study, path) for path in files * 2]
    assert [receipt.added for receipt in receipts] == [1, 1, 0, 0]
    assert "another person hurt in the accident of incident 1" in receipts[1].notes[0]
    assert list(load_frame(study)["outcome"]) == ["minor", second.split(",")[0]]


def test_a_later_state_of_a_file_corrects_its_rows_and_says_which_are_in_doubt(study, write):
    other = "2024-03-15,A tub ran back.,minor,1,hand"
    for person in ("serious,30,knee", "fatal,,head"):
        path = write(f"2024-03-14,The roof fell.,{person}", other, header=UNNAMED)
        receipt = import_incidents(study, path)
    assert counts(receipt) == (0, 1, 1, 0)
    assert "Taken for incident 1" in receipt.notes[0]
