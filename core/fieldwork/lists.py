"""The list of workers to find, and all else that a laptop shows of its fieldwork.

Nothing here may need pandas, which would add a third to a laptop's memory.
"""

from dataclasses import dataclass
from typing import NamedTuple

from core.fieldwork.returns import Unsent, unsent
from core.i18n import Message
from core.study.study import Study
from core.survey.form.versions import current_round, round_title
from core.survey.sampling.calls import Call, State
from core.survey.sampling.plan import designations
from core.survey.sampling.tally import Tally, tally

_LISTED_STATES = {
    State.DUE: Message("To interview"),
    State.ABSENT: Message("Absent"),
    State.REFUSED: Message("Refused"),
    State.LEFT: Message("No longer works here"),
    State.WAITING: Message("Reserve"),
}
"""The interviewed are counted but not named, so that no list can be matched with the answers."""
_CALLED_UP = Message("To interview (reserve)")


class ListedWorker(NamedTuple):
    person: str
    number: str
    name: str
    father: str
    designation: str
    trade: str
    mine: str
    section: str
    shift: str
    laptop: str
    state: str
    reserve: bool
    attempts: int
    remarks: str
    status: str
    """The state in words, or when to come back."""


@dataclass(frozen=True)
class LaptopView:
    round: str
    tally: Tally
    workers: list[ListedWorker]
    unsent: Unsent


def laptop_view(study: Study, language: str = "en") -> LaptopView:
    counts = tally(study, language=language)
    called = [call for call in counts.calls if call.state is not State.WAITING]
    return LaptopView(
        round_title(study, current_round(study)),
        counts,
        worker_list(study, called, language),
        unsent(study),
    )


def worker_list(study: Study, calls: list[Call], language: str = "en") -> list[ListedWorker]:
    """Those who have not been interviewed and have not withdrawn, the due first."""
    labels, called_up = designations(study, language), _CALLED_UP.in_language(language)
    states = {state: words.in_language(language) for state, words in _LISTED_STATES.items()}

    def listed(call: Call) -> ListedWorker:
        worker, remarks = call.worker, [each.in_language(language) for each in call.remarks()]
        status = states[call.state]
        if call.state is State.DUE:
            status = remarks[0] if remarks else called_up if call.reserve else status
        return ListedWorker(
            worker.person,
            worker.number,
            worker.name,
            worker.father,
            labels.get(worker.designation, worker.designation),
            worker.trade,
            worker.mine,
            worker.section,
            worker.shift,
            call.draw.laptop,
            call.state.value,
            call.reserve,
            call.attempts,
            "; ".join(remarks),
            status,
        )

    return [listed(call) for state in _LISTED_STATES for call in calls if call.state is state]
