"""The draft that is being filled in, always as it stands on disk."""

from core.study import Study
from core.survey import (
    Answer,
    Draft,
    Question,
    finish_draft,
    save_draft,
    with_answer,
    without_answer,
)
from gui.kit.tasks import wait_for


class Sitting:
    def __init__(self, study: Study, draft: Draft) -> None:
        self._study = study
        self.draft = draft
        self.questions = draft.form.questions

    def record(
        self,
        question: Question,
        answer: Answer | None,
        seconds: float | None = None,
        private: bool = False,
    ) -> None:
        """Return once the answer is on disk. Keys typed meanwhile wait their turn."""
        if answer is None:
            draft = without_answer(self.draft, question.name)
        else:
            draft = with_answer(self.draft, question.name, answer, seconds=seconds, private=private)
        wait_for(lambda: save_draft(self._study, draft))
        self.draft = draft

    def finish(self) -> str:
        """Returns the withdrawal code."""
        return wait_for(lambda: finish_draft(self._study, self.draft))
