import re
from dataclasses import replace

import pypdf
import pytest

from core.i18n import scripts_without_font
from core.reporting.pdf.paper_form import write_paper_form
from core.reporting.pdf.show_card import write_slips
from core.reporting.pdf.worded import WordedDocument
from core.survey.form.definitions import standard_questionnaire
from tests.xlsforms import ORDINARY, adopt_edits


@pytest.mark.parametrize("language", ["en", "hi"])
def test_the_form_has_every_question_on_one_a4_sheet_behind_its_cover(
    study, run, tmp_path, language
):
    study.close()
    run("survey", "form", study.path, tmp_path / "form.pdf", "--language", language)
    pages = pypdf.PdfReader(tmp_path / "form.pdf").pages
    text = " ".join(" ".join(page.extract_text().split()) for page in pages)
    assert (len(pages), round(pages[0].mediabox.width)) == (4, 595)
    assert [int(number) for number in re.findall(r"(?<!to )(?<!from )\b(\d+)\.", text)] == list(
        range(1, 43)
    )
    in_english = [question.text["en"] in text for question in standard_questionnaire().questions]
    assert set(in_english) == {language == "en"}


def test_an_unknown_language_is_named(study, run, tmp_path):
    study.close()
    refused = run("survey", "form", study.path, tmp_path / "f.pdf", "--language", "fr", status=1)
    assert "en, hi" in refused.stderr


def test_the_employee_number_is_not_on_the_sheet_with_the_answers(study, run, tmp_path):
    study.close()
    run("survey", "form", study.path, tmp_path / "form.pdf")
    pages = [page.extract_text() for page in pypdf.PdfReader(tmp_path / "form.pdf").pages]
    assert ["Employee number" in page for page in pages] == [True, False, False, False]
    assert ["Declined" in page for page in pages] == [False, False, True, True]


def printed(run, study, path, command, *options, status=0):
    study.close()
    outcome = run("survey", command, study.path, path, *options, status=status)
    pages = pypdf.PdfReader(path).pages if path.exists() else []
    return " ".join(" ".join(page.extract_text() for page in pages).split()) or outcome.stderr


def test_skips_are_printed_in_words(study, run, tmp_path):
    adopt_edits(study, tmp_path, ORDINARY)
    text = printed(run, study, tmp_path / "form.pdf", "form")
    assert "44. Born when? Only if question 43 > 0 Day-month-year" in text
    assert "Only if question 45 is “Other”" in text
    assert "None goes alone." in text and "must not be above today's date" in text
    assert "Where?" not in text


def test_bengali_prints_and_a_script_without_a_font_is_refused(study, run, tmp_path):
    adopt_edits(study, tmp_path, {"f01": {"label::Bengali": "চাপ", "label::Santali (sat)": "ᱪᱟᱯ"}})
    assert "চ" in printed(run, study, tmp_path / "bn.pdf", "form", "--language", "Bengali")
    assert "no font" in printed(
        run, study, tmp_path / "sat.pdf", "form", "--language", "sat", status=1
    )


def test_the_show_card_has_the_kinds_of_risk_and_both_scales(study, run, tmp_path):
    text = printed(run, study, tmp_path / "card.pdf", "show-card")
    assert all(words in text for words in ("3 Bypassing a guard", "5 Daily", "5 Very much"))


@pytest.mark.parametrize("code", ["bn", "or", "te", "ta"])
def test_no_word_of_the_apps_own_is_printed_in_english(code, tmp_path, monkeypatch):
    said, tr = [], WordedDocument.tr
    monkeypatch.setattr(
        WordedDocument, "tr", lambda *texts, **values: said.append(tr(*texts, **values)) or said[-1]
    )
    form = standard_questionnaire()
    form = replace(form, languages=form.languages | {code: code})
    for write in (write_paper_form, write_slips):
        write(form, tmp_path / "out.pdf", code)
    assert len(set(said)) > 15
    assert not [text for text in said if re.search("[a-z]", text) or scripts_without_font(text)]
