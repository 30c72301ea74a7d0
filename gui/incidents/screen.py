"""The office's Incidents screen. Without a study it only predicts, with the starter model."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from shiboken6 import isValid

from core import injury
from core.errors import MineRiskError
from core.injury import InjuryModel, ModelEntry, Precedents, RegisterContents, ScoredFile
from core.progress import Progress
from core.study import Study, Topic
from gui.exchange.import_dialog import ImportDialog, choose_table
from gui.incidents.entry.glossary_dialog import GlossaryDialog
from gui.incidents.entry.log_tab import LogTab
from gui.incidents.entry.prediction_panel import PredictionPanel
from gui.incidents.hours_dialog import HoursDialog
from gui.incidents.paper import PaperTab
from gui.incidents.rates_tab import RatesTab
from gui.incidents.register_tab import RegisterTab
from gui.incidents.training import ModelTab
from gui.kit.dialogs import Dialog, inform
from gui.kit.files import accept_drops, pick_save
from gui.kit.language import tr
from gui.kit.screen import Screen
from gui.kit.tasks import Latest, on_ui_thread, wait_for
from gui.kit.widgets import Button, MenuButton, Tabs, choice

_EXAMPLE = (
    "A fitter was climbing down from the loader when his foot slipped off the wet ladder. "
    "He fell about a metre, twisted his left knee and could not put weight on it."
)
_CLASSES = {
    "india": tr("India's: fatal, serious, reportable, minor"),
    "msha": tr("MSHA's degrees"),
}


class _Loaded(NamedTuple):
    model: InjuryModel | str
    """Or why there is none. The register stays usable, and so does retraining."""
    choices: dict[str, list[str]]
    workers: Mapping[str, Mapping[str, str]]
    models: list[ModelEntry]


class IncidentsScreen(Screen):
    topics = frozenset({Topic.INCIDENTS, Topic.INJURY_MODEL, Topic.FIELDWORK})

    def __init__(self, study: Study | None) -> None:
        super().__init__(study, tr("Incidents"))
        self._study, self._reading = study, Latest(self)
        example = [] if study else [Button(tr("Try an example"), self._try_example)]
        self.panel = PredictionPanel(*example)
        self.log = LogTab(study, self.panel)
        if study is None:
            self.add_action(Button(tr("Score a file…"), self.score))
            self.body.addWidget(self.log)
            return
        more = [
            (tr("Classes of injury…"), self._choose_classes),
            (tr("Glossary…"), lambda: GlossaryDialog(self, study).ask()),
            (tr("Score a file…"), self.score),
        ]
        self.add_action(MenuButton(tr("More"), more))
        self.add_action(Button(tr("Import incidents…"), self.import_file))
        accept_drops(self, lambda paths: self.import_file(paths[0]))
        self.tabs = Tabs()
        self.body.addWidget(self.tabs)
        self.tabs.addTab(self.log, tr("Log"))
        # Building every tab in one turn would stall the window. This still precedes `present`.
        on_ui_thread(lambda: self._add_tabs(study) if isValid(self) else None)

    def _add_tabs(self, study: Study) -> None:
        starts = [
            Button(tr("Log one"), lambda: self.tabs.setCurrentWidget(self.log), "primary"),
            Button(tr("Import a register…"), self.import_file),
        ]
        self.register = RegisterTab(study, *starts)
        self.register.add_person.connect(self._add_person)
        self.tabs.addTab(self.register, tr("Register"))
        self.tabs.currentChanged.connect(self._tab_chosen)
        self.rates = RatesTab(study)
        self.rates.cases.connect(self.list_cases)
        self.training, self.paper = ModelTab(study, self.tasks), PaperTab(study, self.tasks)
        self.tabs.addTab(self.rates, tr("Rates"))
        self.tabs.addTab(self.training, tr("Model"))
        self.tabs.addTab(self.paper, tr("For researchers"))

    def load(self, progress: Progress) -> _Loaded:
        study, model = self._study, None
        try:
            model = injury.model_in_use(study)
        except MineRiskError as error:
            fault = error.message
        workers = injury.roster_choices(study) if study else {}
        models = injury.list_models(study) if study else []
        return _Loaded(model or fault, injury.entry_choices(study), workers, models)

    def present(self, data: _Loaded) -> None:
        self.log.form.offer(data.choices)
        self.log.form.offer_workers(data.workers)
        if isinstance(data.model, str):
            self.panel.decline(data.model)
        else:
            self.panel.use(data.model, injury.study_classes(self._study))
        if study := self._study:
            model = None if isinstance(data.model, str) else data.model
            self.training.present(model, data.models)
            # A large register takes seconds to read, and logging need not wait for it.
            self._reading.run(lambda _: injury.register_contents(study), self._show_register)

    def take_focus(self) -> None:
        if self.log.isVisible():
            self.log.form.narrative.setFocus()
        else:
            super().take_focus()

    def list_cases(self, title: str, numbers: list[int]) -> None:
        """Show these incidents in the register, under this title."""
        if self.tabs.count() == 1:
            on_ui_thread(lambda: self.list_cases(title, numbers) if isValid(self) else None)
            return
        self.tabs.setCurrentWidget(self.register)
        self.register.list_cases(title, numbers)

    def enter_hours(self) -> None:
        HoursDialog(self, self.study).ask()

    def import_file(self, path: Path | None = None) -> None:
        study = self.study
        if chosen := path or choose_table(self, tr("Import incidents")):
            dialog = ImportDialog(
                self,
                title=tr("Import incidents"),
                noun="incident",
                path=chosen,
                columns=injury.INCIDENT_COLUMNS,
                study=study,
                job=lambda how, progress: injury.import_incidents(study, chosen, how, progress),
            )
            dialog.imported.connect(lambda _: self.tabs.setCurrentWidget(self.register))
            dialog.open()

    def score(self) -> None:
        study = self._study
        if not (path := choose_table(self, tr("Choose the file to score"))):
            return
        name, kinds = f"{path.stem} predictions.xlsx", "Excel (*.xlsx);;CSV (*.csv)"
        if not (out := pick_save(self, tr("Save the predictions"), name, kinds)):
            return

        def tell(scored: ScoredFile) -> None:
            inform(
                self,
                tr("The file is scored"),
                tr("{summary}\n\nThe results are in {out}.", summary=scored.summary, out=out),
            )

        dialog = ImportDialog(
            self,
            title=tr("Score a file"),
            noun="incident",
            path=path,
            columns=injury.SCORING_COLUMNS,
            study=study,
            job=lambda matching, progress: injury.score_file(study, path, out, matching, progress),
            action=tr("Score"),
        )
        dialog.imported.connect(tell)
        dialog.open()

    def _try_example(self) -> None:
        self.log.form.narrative.setPlainText(_EXAMPLE)

    def _tab_chosen(self) -> None:
        # Someone who goes along the tabs with the arrow keys must be able to go on.
        if self.log.isVisible() and not self.tabs.tabBar().hasFocus():
            self.take_focus()

    def _show_register(self, contents: RegisterContents) -> None:
        study = self.study
        self.register.present(contents)
        self.subtitle.setText(
            tr("{count:,} incident", "{count:,} incidents", count=contents.incidents)
            if contents.incidents
            else ""
        )
        self.rates.scope.offer(contents)
        self.rates.reload()

        def read(progress: Progress) -> tuple[bool, Precedents]:
            return injury.read_alerts(study, progress=progress), Precedents(study, progress)

        self._reading.run(read, lambda result: self._narratives_read(*result))

    def _narratives_read(self, new_alerts: bool, precedents: Precedents) -> None:
        self.log.compare_with(precedents)
        if new_alerts:
            self.register.reload()

    def _add_person(self, number: int, incident: injury.Incident) -> None:
        self.tabs.setCurrentWidget(self.log)
        self.log.add_person(number, incident)

    def _choose_classes(self) -> None:
        text = tr("Incidents that are in the register keep the class that they were given.")
        dialog = Dialog(self, tr("Classes of injury"), text)
        box = choice([(label, key) for key, label in _CLASSES.items()], tr("Classes"))
        box.setCurrentIndex(box.findData(injury.study_classes(self.study)))
        dialog.add_field(tr("Log injuries in"), box)
        dialog.add_buttons(tr("Use these"))
        if dialog.ask():
            chosen = box.currentData()
            wait_for(lambda: injury.choose_classes(self.study, chosen))
