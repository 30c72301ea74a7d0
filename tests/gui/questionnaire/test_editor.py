import pytest
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTableWidget, QWidget
from shiboken6 import isValid

from core.survey.form.definitions import first_edition
from core.survey.form.versions import current_form
from core.survey.new_study import create_study
from gui.exchange.questionnaire_dialog import QuestionnaireDialog
from gui.exchange.version_dialog import VersionDialog
from gui.questionnaire.editor import FormEditor
from tests.support import KEY


@pytest.fixture
def editor(study, show):
    editor = FormEditor(show(QWidget()), study, current_form(study))
    editor.show()
    yield editor
    if isValid(editor):
        editor.accept()


def choose(editor, name):
    editor.items.setCurrentRow(2 + [item.name for item in editor.form.items].index(name))


def write(editor, label, text):
    boxes = (*editor.findChildren(QPlainTextEdit), *editor.findChildren(QLineEdit))
    box = next(box for box in boxes if box.accessibleName() == label)
    (box.setText if isinstance(box, QLineEdit) else box.setPlainText)(text)


def save(editor, click, decide=lambda dialog: None):
    click(editor, "Save as the next version…")
    decide(dialog := editor.findChild(VersionDialog))
    click(dialog, "Use this version")


def test_rewording_shows_in_the_preview_and_asks_what_it_means(editor, study, click, texts):
    choose(editor, "f01")
    write(editor, "Text", "The push for coal.")
    assert "The push for coal." in texts(editor._preview)
    save(editor, click, lambda dialog: dialog.cards["f01"].same.setChecked(True))
    changed = current_form(study)["f01"]
    assert (changed.text["en"], changed.key) == ("The push for coal.", "f01")


def test_adding_removing_moving_and_translating_make_one_version(editor, study, click, dialogs):
    choose(editor, "f36")
    click(editor, "Remove")
    choose(editor, "gender")
    click(editor, "Move up")
    click(editor, "Several choices")
    write(editor, "Text", "Which shifts?")
    write(editor, "Ask only if", "${gender} = 'male'")
    for place, label in enumerate(("Day", "Night")):
        editor.findChild(QTableWidget).item(place, 1).setText(label)
    dialogs.press("Add", lambda dialog: dialog.findChild(QLineEdit).setText("Bengali"))
    click(editor, "Add language…")
    write(editor, "Text", "কোন শিফট?")
    save(editor, click)

    form = current_form(study)
    assert [q.name for q in form.questions[:4]] == ["designation", "gender", "which_shifts", "age"]
    assert (
        form["which_shifts"].text
        == form["which_shifts"].title
        == {"en": "Which shifts?", "bn": "কোন শিফট?"}
    )
    assert list(form["which_shifts"].labels()) == ["day", "night"]
    assert (len(form.factors), form.route({"gender": "female"}).skipped) == (35, {"which_shifts"})


def test_a_broken_item_is_pointed_at_and_nothing_is_stored(editor, study, click, texts):
    choose(editor, "age")
    write(editor, "Ask only if", "${nothing} >")
    choose(editor, "f01")
    click(editor, "Save as the next version…")
    assert "cannot be worked out" in texts(editor)
    assert current_form(study).version == 1


def test_a_study_in_the_first_wording_is_offered_the_mended_one(
    tmp_path, show, click, texts, dialogs
):
    with create_study(tmp_path / "Old.minerisk", KEY, first_edition()) as study:
        dialog = show(QuestionnaireDialog(show(QWidget()), study))
        dialogs.press("Take the new wording")
        click(dialog, "Review it…")
        assert "starting afresh: 19 questions" in dialogs.seen[0]
        assert (current_form(study)["f01"].key, current_form(study)["f04"].key) == ("f01", "f04.2")
        assert "has been mended" not in texts(dialog)


def test_a_removal_can_be_undone_and_a_skip_chosen_from_a_menu(editor, study, click):
    choose(editor, "f02")
    click(editor, "Remove")
    click(editor, "Put back what was removed")
    assert editor.form == current_form(study)
    click(editor, "Female")
    assert editor.form.route({"gender": "male"}).skipped == {"f02"}
