"""The one page on which the user says what a file's unknown values mean."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from core.tables import Column, UnknownValue
from gui.exchange.matching_table import MatchingTable, Pairing
from gui.kit.dialogs import Dialog
from gui.kit.language import tr

_LATER = ""
_MOST_SHOWN = 1_000


class ValuesDialog(Dialog):
    """Each value starts at its suggestion, or at the answer that the study remembers."""

    def __init__(
        self,
        parent: QWidget,
        values: Sequence[UnknownValue],
        columns: Sequence[Column],
        action: str,
    ) -> None:
        super().__init__(
            parent,
            tr("What do these mean?"),
            tr(
                "Each has a suggestion. Check them, and click any that is wrong. The study "
                "remembers your answers, so it will not ask again."
            ),
        )
        self.resize(900, 600)
        self._values = sorted(values, key=lambda value: value.answered)[:_MOST_SHOWN]
        lists = {c.values.name or c.name: c.values for c in columns if c.values}
        self._rows = []
        for value in self._values:
            listed = lists[value.field]
            options: dict[str | None, str] = {}
            if listed.open:
                options[value.text] = tr("“{text}”, as a new one", text=value.text)
                # The other spelling may itself be new in this file.
                options |= {
                    v.suggestion: v.suggestion
                    for v in self._values
                    if v.field == value.field and v.suggestion and v.suggestion != value.text
                }
            options.update(listed.options.items())
            options |= {None: listed.nothing} if listed.nothing else {}
            options |= {} if listed.open else {_LATER: tr("Reject these rows for now")}
            chosen = value.suggestion if value.answered else value.suggestion or _LATER
            cells = tr("{count:,} cell", "{count:,} cells", count=value.count)
            remark = ", ".join([tr(value.label), cells, *[tr("as before")] * value.answered])
            self._rows.append(Pairing(value.text, chosen, options, remark))
        self.table = MatchingTable(
            tr("Unknown values"), [tr("In the file"), tr("Read as"), tr("Where")]
        )
        self.table.present(self._rows)
        self.table.picked.connect(self._pick)
        self.body.addWidget(self.table, 1)
        self.add_buttons(action)

    def answers(self) -> dict[str, dict[str, str | None]]:
        """For `Matching.values`."""
        answers: dict[str, dict[str, str | None]] = {}
        for value, row in zip(self._values, self._rows, strict=True):
            if row.chosen != _LATER:
                answers.setdefault(value.field, {})[value.text] = row.chosen
        return answers

    def _pick(self, row: int, answer: str | None) -> None:
        self._rows[row] = self._rows[row]._replace(chosen=answer)
        self.table.present(self._rows)
