from dataclasses import dataclass

from core.study.lifecycle import open_study
from core.survey.entry.drafts import finish_draft, open_drafts, start_draft
from core.survey.form.question_types import TYPES, Number
from core.survey.form.versions import all_forms, current_form
from core.survey.records.interviews import Consent
from core.survey.records.responses import load_responses
from tests.support import KEY


def test_a_new_attribute_of_questions_leaves_a_stored_study_working(study, monkeypatch):
    stored_id = current_form(study).id
    start_draft(study, Consent.GROUP)
    study.close()

    @dataclass(frozen=True, kw_only=True)
    class Grown(Number):
        picture: str = ""

    monkeypatch.setitem(TYPES, "number", Grown)
    with open_study(study.path, KEY) as later:
        assert current_form(later)["age"].picture == ""
        assert [current_form(later).id] == list(all_forms(later)) == [stored_id]
        finish_draft(later, open_drafts(later)[0])
        finish_draft(later, start_draft(later, Consent.GROUP))
        assert len(load_responses(later).frame) == 2
