import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QWidget

from core.survey.form.versions import current_form
from core.survey.records.cases import all_cases
from gui.exchange.import_history import ImportHistory, ImportReceipt
from gui.exchange.questionnaire_dialog import QuestionnaireDialog
from gui.exchange.survey_import import ExportDialog, import_survey_file
from gui.exchange.version_dialog import VersionDialog
from tests.xlsforms import ENGLISH, HINDI, edited_form


@pytest.fixture
def window(show):
    return show(QWidget())


@pytest.fixture
def preview(window, study, tmp_path, pick, settle):
    def preview(text):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        pick(tmp_path / "in.csv")
        dialog = import_survey_file(window, study)
        settle()
        return dialog

    return preview


def box(dialog, name):
    return next(b for b in dialog.findChildren(QComboBox) if b.accessibleName() == name)


def test_a_matching_is_corrected_by_keys_and_remembered(
    window, study, preview, qtbot, settle, click, texts
):
    dialog = preview("<b>Dabav</b>,age\n4,30\n")
    assert not dialog.button.isEnabled()
    assert dialog.table.item(0, 0).text() == "<b>Dabav</b>"
    dialog.table.setCurrentCell(0, 0)
    qtbot.keyClick(dialog.table, Qt.Key.Key_Space)
    settle()
    fields = dialog.table.findChild(QComboBox).view()
    qtbot.keyClicks(fields, "Prod")
    qtbot.keyClick(fields, Qt.Key.Key_Return)
    settle()
    assert "2 of 2 columns" in dialog.verdict.text()
    click(dialog, "Import")
    assert "Added 1 interview." in texts(window)
    click(window, "Close")
    assert all_cases(study)[0].interview.answers == {"age": 30, "f01": 4}

    again = preview("age,<b>Dabav</b>\n41,2\n")
    assert again.table.item(1, 1).text() == "Production pressure (f01)"
    click(again, "Cancel")


def test_rejected_rows_are_foreseen_listed_and_saved(window, preview, click, pick, tmp_path):
    dialog = preview("f01\n3\n6\n")
    assert "1 of 2 rows would be rejected" in dialog.verdict.text()
    click(dialog, "Import")
    receipt = window.findChild(ImportReceipt)
    assert receipt.table.visible()["Row"].tolist() == [3]
    pick(tmp_path / "mend.csv")
    click(receipt, "Save rejected rows…")
    assert (tmp_path / "mend.csv").read_text("utf-8").endswith(",6\n")
    click(receipt, "Close")


def test_unclear_dates_are_asked_about(window, study, preview, click, settle, texts):
    dialog = preview("respondent_id,date,f01\n007,01/02/2026,3\n")
    click(dialog, "Import")
    assert "day first or month first" in texts(dialog)
    dialog.dates.setCurrentIndex(1)
    box(dialog, "Consent").setCurrentText("Also individual advice")
    settle()
    click(dialog, "Import")
    click(window, "Close")
    interview = all_cases(study)[0].interview
    assert (interview.date, interview.respondent_id) == ("2026-02-01", "007")


def test_an_unreadable_file_says_why(preview, click):
    dialog = preview("")
    assert "is empty" in dialog.verdict.text()
    assert not dialog.button.isEnabled()
    click(dialog, "Cancel")


def test_export(window, surveyed, click, pick, texts, tmp_path):
    dialog = ExportDialog(window, surveyed)
    dialog.open()
    dialog.format.setCurrentText("CSV")
    pick(tmp_path / "out")
    click(dialog, "Export…")
    assert "Wrote 120 interviews to out.csv." in texts(window)
    assert "anon-" in (tmp_path / "out.csv").read_text("utf-8")


def test_each_changed_question_is_decided_and_imports_then_ask_the_version(
    window, study, click, pick, texts, tmp_path, dialogs, preview
):
    edits = {"f01": {ENGLISH: "Rain.", HINDI: "बारिश।"}, "f02": {ENGLISH: "Managers."}}
    pick(edited_form(study, tmp_path / "form.xlsx", edits))
    dialog = QuestionnaireDialog(window, study)
    dialog.open()
    click(dialog, "Import XLSForm…")
    review = dialog.findChild(VersionDialog)
    review.cards["f01"].new.click()
    assert not review.button.isEnabled()
    click(review, "The rest are reworded")
    click(review, "Use this version")
    assert "Version 2 is in use" in texts(dialog)
    assert [factor.key for factor in current_form(study).factors[:2]] == ["f01.2", "f02"]
    click(dialog, "Close")

    dialogs.press("Continue", lambda asked: asked.findChild(QComboBox).setCurrentIndex(0))
    click(preview("f01\n3\n"), "Import")
    click(window, "Close")
    assert all_cases(study)[0].interview.answers == {"f01": 3}


def test_an_import_is_undone_from_the_list(window, study, preview, click, dialogs, settle):
    click(preview("f01\n3\n"), "Import")
    click(window, "Close")
    history = ImportHistory(window, study)
    history.open()
    settle()
    dialogs.press("Undo import")
    click(history, "Undo this import…")
    assert "Taken out: 1." in history.news.text() and all_cases(study) == []
    assert not history.undo.isEnabled()
    click(history, "Close")


def test_unknown_values_are_asked_about_once(window, study, preview, click, dialogs, qtbot, texts):
    def choose_supervisor(dialog):
        assert dialog.table.item(0, 1).text() == "Non-executive"
        dialog.table.setCurrentCell(0, 0)
        qtbot.keyClick(dialog.table, Qt.Key.Key_Space)
        options = dialog.table.findChild(QComboBox).view()
        qtbot.keyClick(options, Qt.Key.Key_Down)
        qtbot.keyClick(options, Qt.Key.Key_Return)

    dialog = preview("post,f01,Remark\nShotfirer,3,x\nTotal,3,\n")
    assert "Left out as totals: row 3." in dialog.unused.toPlainText()
    dialogs.press("Import", choose_supervisor)
    click(dialog, "Import")
    click(window, "Close")
    click(preview("post,f01\nshotfirer,4\n"), "Import")
    click(window, "Close")
    assert [case.interview.answers["designation"] for case in all_cases(study)] == [
        "supervisor"
    ] * 2


def test_a_doubt_about_consent_is_dismissed_by_choosing_not_used(preview, qtbot, settle, click):
    dialog = preview("Married?,f01\nYes,1\nNo,2\n")
    assert not dialog.button.isEnabled()
    dialog.table.setCurrentCell(0, 0)
    qtbot.keyClick(dialog.table, Qt.Key.Key_Space)
    qtbot.keyClick(dialog.table.findChild(QComboBox).view(), Qt.Key.Key_Return)
    settle()
    assert dialog.button.isEnabled()
    click(dialog, "Cancel")


def test_sheets_are_left_out_one_after_another(window, study, tmp_path, settle, click):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        for answer, name in enumerate(["A", "B", "C"], start=1):
            book.add_worksheet(name).write_column(0, 0, ["f01", answer])
    dialog = import_survey_file(window, study, tmp_path / "in.xlsx")
    for label in ("All but A", "All but A, C"):
        settle()
        dialog.sheet.activated.emit(dialog.sheet.findText(label))
    settle()
    assert dialog.sheet.currentText() == "All but A, C"
    click(dialog, "Import")
    assert [case.interview.answers for case in all_cases(study)] == [{"f01": 2}]
    click(window, "Close")
