import csv
from dataclasses import replace

import pytest

from core.errors import MineRiskError
from core.fieldwork.withdrawal import withdraw
from core.injury.register.entry import revise_incident
from core.injury.register.incident_import import import_incidents
from core.study.imports import past_imports, undo_import
from core.survey.exchange.survey_import import import_survey
from core.survey.form.revising import Proposal, adopt_version
from core.survey.form.versions import all_rounds, current_form
from core.survey.records.cases import all_cases
from core.survey.records.corrections import correct
from core.survey.records.interviews import Consent
from core.survey.records.quality import Decision, decide
from core.survey.sampling.roster import import_roster, load_roster
from core.tables.read.matching import Matching
from core.tables.write.writer import write_table


@pytest.fixture
def table(tmp_path):
    def write(header, *rows):
        path = tmp_path / f"{len(list(tmp_path.glob('*.csv')))}.csv"
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *(row.split(",") for row in rows)])
        return path

    return write


@pytest.fixture
def survey(study, table):
    def load(*numbers, **options):
        path = table("respondent_id,f01,f02", *(f"{number},1,2" for number in numbers))
        return import_survey(study, path, consent=Consent.INDIVIDUAL, **options)

    return load


def numbers(study):
    return sorted(case.interview.respondent_id for case in all_cases(study))


def roster(study):
    return sorted((worker.number, worker.name) for worker in load_roster(study))


def test_an_earlier_import_is_undone_by_itself_with_its_round(study, survey):
    survey(1, 2, round_name="wrong")
    survey(3)
    undone = undo_import(study, 1)
    assert (undone.removed, numbers(study), all_rounds(study)) == (2, ["3"], ["1"])
    assert [each.number for each in past_imports(study)] == [2]
    with pytest.raises(MineRiskError, match="no import 1"):
        undo_import(study, 1)


def test_work_done_since_stays_and_the_withdrawn_stay_away(study, survey):
    survey(1, 2, 3, 4)
    first, second, *_ = all_cases(study)
    correct(study, first, {"f01": "5"}, "misheard")
    decide(study, [second.interview.id], Decision.EXCLUDED, "doubtful")
    withdraw(study, "3")
    undone = undo_import(study)
    assert (undone.removed, undone.kept, numbers(study)) == (1, 2, ["1", "2"])
    assert survey(3, 4).added == 1


def test_rows_that_a_later_file_holds_too_go_only_with_that_one(study, survey):
    survey(1, 2)
    survey(2, 3)
    survey(3)  # Changes nothing, so there is nothing to undo.
    assert (undo_import(study, 1).shared, numbers(study)) == (1, ["2", "3"])
    assert (undo_import(study).removed, numbers(study)) == (2, [])


def test_an_undone_file_can_be_imported_with_another_matching(study, table):
    path = table("f01,Dabav", "1,2", "3,4")
    import_survey(study, path)
    undo_import(study)
    assert import_survey(study, path, matching=Matching({"Dabav": "f02"})).added == 2


@pytest.mark.parametrize("order", [(3, 2), (2, 3)])
def test_replaced_rosters_come_back_in_any_order(study, table, order):
    header = "employee no,name,designation"
    import_roster(study, table(header, "1,Asha,executive", "2,Bir,executive"))
    import_roster(study, table(header, "1,Wrong,executive", "3,Chand,executive"), replace=True)
    import_roster(study, table(header, "1,Worse,executive", "2,Other,executive"))
    for number in order:
        undo_import(study, number)
    assert roster(study) == [("1", "Asha"), ("2", "Bir")]


def test_a_withdrawn_worker_is_neither_put_back_nor_kept_in_the_journal(study, table):
    header = "employee no,name,designation"
    import_roster(study, table(header, "1,Asha,executive", "2,Bir,executive"))
    import_roster(study, table(header, "3,Chand,executive"), replace=True)
    withdraw(study, "2")
    assert "Bir" not in str(study.column("SELECT before FROM import_changes"))
    assert "Asha" in str(study.column("SELECT before FROM import_changes"))
    undo_import(study)
    assert roster(study) == [("1", "Asha")]


def test_incidents_go_back_to_how_they_stood_unless_edited_since(study, table):
    header = "date,narrative,outcome,days lost"
    stories = ["2026-01-13,Fell from a ladder", "2026-01-14,Hit by a tub", "2026-01-15,Cut a hand"]
    import_incidents(study, table(header, *(f"{story},," for story in stories[:2])))
    import_incidents(study, table(header, *(f"{story},03,9" for story in stories)))
    revise_incident(
        study, 2, {"narrative": "Hit by a tub", "outcome": "03", "days_lost": 4}, "Corrected"
    )
    undone = undo_import(study)
    assert (undone.removed, undone.restored, undone.kept) == (1, 1, 1)
    assert [*map(tuple, study.rows("SELECT id, outcome, days_lost FROM incidents"))] == [
        (1, None, None),
        (2, "03", 4),
    ]
    assert (undo_import(study).kept, study.column("SELECT id FROM incidents")) == (1, [2])


def test_a_questionnaire_goes_unless_it_has_been_asked(study, survey):
    def adopt():
        form = current_form(study)
        kept = {question.name: question.key for question in form.questions}
        adopt_version(
            study, Proposal(form, replace(form, consent={"en": "?"}), kept, [], [], []), {}
        )
        return past_imports(study)[0].number

    undo_import(study, adopt())
    assert current_form(study).version == 1
    number = adopt()
    survey(1)
    assert (undo_import(study, number).kept, current_form(study).version) == (1, 2)


def test_a_failed_import_leaves_no_trace_and_the_next_one_works(study, survey, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(study, "log", None)
        with pytest.raises(TypeError):
            survey(1)
    survey(2)
    assert (len(past_imports(study)), numbers(study)) == (1, ["2"])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("load", [import_survey, import_roster, import_incidents])
def test_no_importer_takes_simulated_rows_into_a_real_study(study, tmp_path, load, suffix):
    path = tmp_path / f"demo{suffix}"
    header = ["respondent_id", "designation", "f01", "narrative"]
    write_table(path, header, [["1", "executive", 3, "Fell"]], simulated=True)
    with pytest.raises(MineRiskError, match="simulated data"):
        load(study, path, matching=Matching({"simulated": None}))
    study.set_setting("simulated", True)
    assert load(study, path).added == 1


def test_simulated_rows_pasted_among_real_ones_are_rejected(study, table):
    receipt = import_survey(study, table("f01,Simulated", "1,YES", "2,"))
    assert (receipt.added, [each.row for each in receipt.rejected]) == (1, [2])


def test_the_commands_list_and_undo(run, tmp_path, table):
    path = tmp_path / "Other.minerisk"
    run("new", path)
    run("survey", "import", path, table("f01", "1", "2"))
    assert run("imports", "list", path, "--json").json["imports"][0]["kind"] == "interviews"
    assert run("imports", "undo", path, "--json").json["removed"] == 2
    run("imports", "undo", path, status=1)
