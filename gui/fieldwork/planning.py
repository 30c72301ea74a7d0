"""Planning a round: importing the roster, drawing a sample, or setting quotas."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from core.errors import MineRiskError
from core.i18n import phrases
from core.study import Study
from core.survey import (
    USUAL_MARGIN,
    Allocation,
    Cell,
    Design,
    Plan,
    SamplingFrame,
    designations,
    draw_sample,
    import_roster,
    label_of,
    load_plan,
    roster_columns,
    roster_stratifiers,
    round_titles,
    sampling_frame,
    set_quotas,
    suggest_size,
)
from gui.exchange.import_dialog import ImportDialog, choose_table
from gui.fieldwork.shared import Grid, count_box
from gui.kit.dialogs import Dialog
from gui.kit.language import tr
from gui.kit.layout import STRETCH, row
from gui.kit.progress import submit
from gui.kit.tasks import wait_for
from gui.kit.widgets import Banner, Label, choice, labelled, set_tip

_ALLOCATIONS = [
    (tr("In proportion"), Allocation.PROPORTIONAL),
    (tr("Equally"), Allocation.EQUAL),
    (tr("By hand"), Allocation.MANUAL),
]
_LARGEST_SEED = 2**31 - 1


def ask_roster(parent: QWidget, study: Study, has_roster: bool) -> ImportDialog | None:
    if not (path := choose_table(parent, tr("Import a roster"))):
        return None
    wanted = {"replace": False}  # The job runs on a worker, which must not read a widget.
    take_off = QCheckBox(tr("Take off workers whom this file lacks")) if has_roster else None
    if take_off:
        take_off.toggled.connect(lambda checked: wanted.update(replace=checked))
    dialog = ImportDialog(
        parent,
        title=tr("Import a roster"),
        noun="worker",
        path=path,
        columns=wait_for(lambda: roster_columns(study)),
        study=study,
        job=lambda matching, progress: import_roster(
            study, path, replace=wanted["replace"], matching=matching, progress=progress
        ),
        options=take_off,
    )
    dialog.open()
    return dialog


def ask_sample(parent: QWidget, study: Study) -> None:
    def load() -> tuple[SamplingFrame, list[str], Plan | None, str]:
        """The round's plan; or else the latest earlier one, as a design to start from."""
        plans = (load_plan(study, name) for name in reversed(round_titles(study)))
        text = tr("This replaces any plan of this round. Interviews that are done still count.")
        if not (plan := load_plan(study)) and (plan := next(filter(None, plans), None)):
            plan = replace(plan, panel="", seed=plan.seed + 1 if plan.seed is not None else None)
            text = tr("The sizes are the last round's. The workers are drawn afresh.")
        return sampling_frame(study), roster_stratifiers(study), plan, text if plan else ""

    SampleDialog(parent, study, *wait_for(load)).ask()


def ask_quotas(parent: QWidget, study: Study) -> None:
    QuotaDialog(parent, study, *wait_for(lambda: (designations(study), load_plan(study)))).ask()


class SampleDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        frame: SamplingFrame,
        stratifiers: list[str],
        plan: Plan | None,
        text: str,
    ) -> None:
        super().__init__(parent, tr("Draw a sample"), text)
        self._study, self._staff, self._panel = study, frame, plan.panel if plan else ""
        self.sizes: dict[Cell, QSpinBox] = {}
        self.margin = count_box(tr("Accurate to within"), round(100 * USUAL_MARGIN), 1, 30)
        self.margin.setPrefix("± ")
        self.margin.setSuffix("%")
        self.size_box = count_box(tr("Interviews"), frame.suggested_size(USUAL_MARGIN), 1)
        self.allocation = choice(_ALLOCATIONS, tr("Shared among groups"))
        self.by = {name: QCheckBox(tr(name.capitalize())) for name in stratifiers}
        self.reserves = count_box(tr("Reserves per 100"), Design.reserves, most=1000)
        self.seed = count_box(tr("Lot number"), most=_LARGEST_SEED)
        set_tip(
            self.reserves, tr("Those who step in for refusals and absences, per hundred drawn.")
        )
        set_tip(self.seed, tr("The same number draws the same workers. Change it to draw others."))
        self.verdict = Banner()
        self._grid = Grid(tr("Group"), tr("Workers"), tr("To interview"))
        fields = (self.margin, self.size_box, self.allocation, self.reserves, self.seed)
        self.body.addLayout(row(*(labelled(f.accessibleName(), f) for f in fields), spacing=10))
        if self.by:
            split = Label(tr("Sample separately within each"), "muted", wrap=False)
            self.body.addLayout(row(split, *self.by.values(), STRETCH, spacing=16))
        self.body.addWidget(self._grid.area, 1)
        self.body.addWidget(self.verdict)
        self._draw = self.add_buttons(tr("Draw the sample"), self._accept)
        self._start_from(plan if plan and plan.drawn else None)
        self.margin.valueChanged.connect(self._suggest)
        self.size_box.valueChanged.connect(lambda: self._update())
        self.allocation.currentIndexChanged.connect(lambda: self._update())
        for box in self.by.values():
            box.toggled.connect(lambda: self._list_strata({}))
        self.resize(700, 540)

    def _start_from(self, plan: Plan | None) -> None:
        if plan:
            self.size_box.setValue(plan.target)
            self.allocation.setCurrentIndex([a for _, a in _ALLOCATIONS].index(plan.allocation))
            for name, box in self.by.items():
                box.setChecked(name in plan.by)
            self.reserves.setValue(plan.reserves)
            self.seed.setValue(min(plan.seed or 0, _LARGEST_SEED))
        self._list_strata({s.cell: s.target for s in plan.strata} if plan else {})

    def _list_strata(self, sizes: dict[Cell, int]) -> None:
        self._staff = wait_for(partial(sampling_frame, self._study, self._by(), self._panel))
        self._grid.empty()
        self.sizes = {}
        for cell, label in self._staff.labels.items():
            box = count_box(label, sizes.get(cell, 0), most=self._staff.available[cell])
            box.valueChanged.connect(self._set_by_hand)
            self.sizes[cell] = box
            self._grid.add_row([Label(tr(label)), Label(f"{self._staff.populations[cell]:,}"), box])
        self._update()

    def _suggest(self, percent: int) -> None:
        with QSignalBlocker(self.size_box):
            self.size_box.setValue(self._staff.suggested_size(percent / 100))
        self._update(keep_margin=True)

    def _set_by_hand(self) -> None:
        self.allocation.setCurrentIndex(len(_ALLOCATIONS) - 1)
        self._update()

    def _by(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.by.items() if box.isChecked())

    def _design(self) -> Design:
        return Design(
            size=self.size_box.value(),
            allocation=Allocation(self.allocation.currentData()),
            by=self._by(),
            panel=self._panel,
            seed=self.seed.value(),
            reserves=self.reserves.value(),
            sizes={cell: box.value() for cell, box in self.sizes.items()},
        )

    def _update(self, keep_margin: bool = False) -> None:
        design = self._design()
        by_hand = design.allocation is Allocation.MANUAL
        self.margin.setEnabled(not by_hand)
        self.size_box.setEnabled(not by_hand)
        try:
            sizes = self._staff.sizes(design)
        except MineRiskError as error:
            self.verdict.say(error.message, "warning")
            self._draw.setEnabled(False)
            return
        shown = {self.sizes[cell]: size for cell, size in sizes.items()}
        shown[self.size_box] = sum(sizes.values())
        if not keep_margin:
            shown[self.margin] = round(100 * self._staff.margin(sizes))
        for box, value in shown.items():
            if box.value() != value:
                with QSignalBlocker(box):
                    box.setValue(value)
        self.verdict.say(self._staff.promise(sizes), "info")
        self._draw.setEnabled(True)

    def _accept(self) -> None:
        design = self._design()
        submit(self, tr("Drawing the sample"), lambda _: draw_sample(self._study, design))


class QuotaDialog(Dialog):
    def __init__(
        self, parent: QWidget, study: Study, labels: dict[str, str], plan: Plan | None
    ) -> None:
        text: str = tr(
            "Say how many interviews each group needs. About {count} in all suit a "
            "large workforce. If you also know how many work in each, results are weighted to "
            "the whole workforce.",
            count=suggest_size(USUAL_MARGIN),
        )
        if plan and plan.drawn:
            text = phrases(text, tr("Quotas replace this round's sample."))
        super().__init__(parent, tr("Set quotas"), text)
        self._study, self._labels = study, labels
        strata = plan.strata if plan else []
        self._typed = {s.cell: (s.target, s.population or 0) for s in strata}
        self.boxes: dict[Cell, tuple[QSpinBox, QSpinBox]] = {}
        self.mines = QLineEdit(", ".join(sorted({s.cell.mine for s in strata} - {""})))
        self.mines.setPlaceholderText(tr("Such as North, East"))
        self.mines.textChanged.connect(self._list_strata)
        self.add_field(tr("Mines, if each has its own quotas"), self.mines)
        self._grid = Grid(tr("Group"), tr("Interviews"), tr("Workers, if known"))
        self.body.addWidget(self._grid.area, 1)
        self.add_buttons(tr("Set the quotas"), self._accept)
        self._list_strata()
        self.resize(620, 480)

    def _values(self) -> dict[Cell, tuple[int, int]]:
        return {cell: (quota.value(), size.value()) for cell, (quota, size) in self.boxes.items()}

    def _list_strata(self) -> None:
        self._typed |= self._values()
        self._grid.empty()
        self.boxes = {}
        mines = dict.fromkeys(filter(None, map(str.strip, self.mines.text().split(","))))
        for cell in (Cell(each, mine) for each in self._labels for mine in mines or [""]):
            label, (quota, workers) = label_of(cell, self._labels), self._typed.get(cell, (0, 0))
            boxes = (
                count_box(f"{label}: interviews", quota),
                count_box(f"{label}: workers", workers),
            )
            boxes[1].setSpecialValueText(tr("Not known"))
            self.boxes[cell] = boxes
            self._grid.add_row([Label(tr(label)), *boxes])

    def _accept(self) -> None:
        quotas = {cell: quota for cell, (quota, _) in self._values().items()}
        workers = {cell: size for cell, (_, size) in self._values().items()}
        submit(self, tr("Setting the quotas"), lambda _: set_quotas(self._study, quotas, workers))
