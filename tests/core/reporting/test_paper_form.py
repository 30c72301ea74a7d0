import re

import pypdf
import pytest

from core.survey.form.definitions import standard_questionnaire


@pytest.mark.parametrize("language", ["en", "hi"])
def test_the_form_has_every_question_on_one_a4_sheet_behind_its_cover(
    study, run, tmp_path, language
):
    study.close()
    run("survey", "form", study.path, tmp_path / "form.pdf", "--language", language)
    pages = pypdf.PdfReader(tmp_path / "form.pdf").pages
    text = " ".join(" ".join(page.extract_text().split()) for page in pages)
    assert (len(pages), round(pages[0].mediabox.width)) == (4, 595)
    assert [int(number) for number in re.findall(r"(\d+)\.", text)] == list(range(1, 43))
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
