"""Typing in a paper form, once or twice over."""

from core.survey.entry.drafts import Draft
from core.survey.form.questionnaire import Question

BLANK_KEY = " "


class EntriesDiffer(Exception):
    """`args` are the first and second entry of an answer. Keying it once more settles it."""


class PaperEntry:
    """Where the typist is in a form. With `twice`, a blind second entry follows the first."""

    def __init__(self, draft: Draft, twice: bool) -> None:
        self._form = draft.form
        self._second_to_come, self.verifying = twice, False
        given = [
            n for n, q in enumerate(self._form.questions, 1) if q.key in draft.interview.answers
        ]
        self.go(max(given, default=0))

    @property
    def question(self) -> Question | None:
        """None at the end of the form."""
        questions = self._form.questions
        return questions[self.position] if self.position < len(questions) else None

    def hides(self, position: int) -> bool:
        """Whether the first entry at this place must stay out of sight."""
        return self.verifying and position >= self.position

    def go(self, position: int) -> None:
        if position == len(self._form.questions) and self._second_to_come:
            position, self._second_to_come, self.verifying = 0, False, True
        self.position, self.differed = position, False

    def keyed(self, draft: Draft, typed: str) -> Draft:
        """The draft with these keys as the current question's answer. It is not yet stored."""
        question = self._form.questions[self.position]
        answer = None if typed == BLANK_KEY else question.from_keys(typed)
        first = draft.answer(question.name)
        if self.verifying and answer != first and not self.differed:
            self.differed = True
            raise EntriesDiffer(first, answer)
        return draft if answer == first else draft.with_answer(question.name, answer)
