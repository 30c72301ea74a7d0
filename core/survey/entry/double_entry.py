"""Typing in a paper form, once or twice over."""

from core.survey.entry.drafts import Draft
from core.survey.form.questionnaire import Question

BLANK_KEY = " "


class EntriesDiffer(Exception):
    """`args` are the first and second entry of an answer. Keying it once more settles it."""


class PaperEntry:
    """Where the typist is in a form. With `twice`, a blind second entry follows the first."""

    def __init__(self, draft: Draft, twice: bool) -> None:
        self._questions = draft.form.questions
        self._second_to_come, self.verifying = twice, False
        self.question: Question | None = None
        """None at the end of the form."""
        given = [q for q in draft.route.questions if q.key in draft.interview.answers]
        self.go(given[-1] if given else None)
        self.forward(draft)

    @property
    def position(self) -> int:
        return self._questions.index(self.question) if self.question else len(self._questions)

    def hides(self, position: int) -> bool:
        """Whether the first entry at this place must stay out of sight."""
        return self.verifying and position >= self.position

    def go(self, question: Question | None) -> None:
        self.question, self.differed = question, False

    def forward(self, draft: Draft) -> None:
        self.go(draft.route.next_item(self._questions, self.question))
        if self.question is None and self._second_to_come:
            self._second_to_come, self.verifying = False, True
            self.forward(draft)

    def back(self, draft: Draft) -> None:
        self.go(draft.route.next_item(self._questions[::-1], self.question) or self.question)

    def keyed(self, draft: Draft, question: Question, typed: str) -> Draft:
        """The draft with these keys as the question's answer. It is not yet stored."""
        answer = None if typed == BLANK_KEY else question.from_keys(typed)
        first = draft.answer(question.name)
        if self.verifying and answer != first and not self.differed:
            self.differed = True
            raise EntriesDiffer(first, answer)
        return draft if answer == first else draft.with_answer(question.name, answer)
