"""The Injuries screen. Without a study it only predicts, with the starter model."""

from pathlib import Path

from shiboken6 import isValid

from core.errors import MineRiskError
from core.injury import (
    FIELDS,
    INCIDENT_COLUMNS,
    SCORING_COLUMNS,
    InjuryModel,
    InjurySummary,
    ModelEntry,
    Precedents,
    ScoredFile,
    count_incidents,
    entry_choices,
    import_incidents,
    list_models,
    model_in_use,
    score_file,
    summarise,
)
from core.progress import Progress
from core.study import Study, Topic
from core.text import counted
from gui.exchange.import_dialog import ImportDialog, choose_table
from gui.injuries.paper import PaperTab
from gui.injuries.predicting import PredictTab
from gui.injuries.register import PatternsTab, RegisterTab
from gui.injuries.training import ModelTab
from gui.kit.dialogs import inform
from gui.kit.files import accept_drops, pick_save
from gui.kit.screen import Screen
from gui.kit.tasks import Latest, on_ui_thread
from gui.kit.widgets import Button, Tabs

_Loaded = tuple[InjuryModel | None, dict[str, list[str]], list[ModelEntry], int]


class InjuriesScreen(Screen):
    topics = frozenset({Topic.INCIDENTS, Topic.INJURY_MODEL})

    def __init__(self, study: Study | None) -> None:
        super().__init__(study, "Injuries")
        self._study = study
        self._reading = Latest(self)
        self.predicting = PredictTab(has_study=study is not None)
        self.add_action(Button("Score a file…", self.score))
        if study is None:
            self.body.addWidget(self.predicting)
            return

        self.add_action(Button("Import incidents…", self.import_file))
        self.tabs = Tabs()
        self.body.addWidget(self.tabs)
        self.tabs.addTab(self.predicting, "Predict")
        # Building every tab in one turn would stall the window. This still precedes `present`.
        on_ui_thread(lambda: self._add_tabs(study) if isValid(self) else None)

    def _add_tabs(self, study: Study) -> None:
        self.register = RegisterTab(study, self.import_file)
        self.patterns = PatternsTab()
        self.training = ModelTab(study, self.tasks)
        self.paper = PaperTab(study, self.tasks)
        self.tabs.addTab(self.register, "Register")
        self.tabs.addTab(self.patterns, "Patterns")
        self.tabs.addTab(self.training, "Model")
        self.tabs.addTab(self.paper, "Research paper")
        self.tabs.currentChanged.connect(self._tab_chosen)
        self.predicting.keep.connect(self._keep)
        self.register.predict.connect(self._predict_for)
        accept_drops(self, lambda paths: self.import_file(paths[0]))

    def load(self, progress: Progress) -> _Loaded:
        study = self._study
        models, incidents = (list_models(study), count_incidents(study)) if study else ([], 0)
        try:
            model = model_in_use(study)
        except MineRiskError as error:  # The register stays usable, and so does retraining.
            self._fault = str(error)
            return None, {}, models, incidents
        choices = {name: list(model.choices(name)) for name in FIELDS}
        # The starter knows US mines by number, which would mean nothing in a list.
        own = entry_choices(study)["mine"] if study else []
        return model, choices | {"mine": sorted({*own} & {*choices["mine"]})}, models, incidents

    def present(self, data: _Loaded) -> None:
        model, choices, models, incidents = data
        caption = [counted(incidents, "incident")] if incidents else []
        if model:
            starter = model.card.origin == "starter"
            caption += ["Starter model, from US reports" if starter else "This study's own model"]
            self.predicting.use(model, choices)
        else:
            self.predicting.fail(self._fault)
        self.subtitle.setText(" · ".join(caption))
        if study := self._study:
            self.training.present(model, models)
            self.register.present(incidents)
            # A large register takes seconds to read, and predicting need not wait for it.
            self._reading.run(lambda _: summarise(study), self._register_read)

    def take_focus(self) -> None:
        if self.predicting.isVisible():
            self.predicting.story.narrative.setFocus()
        else:
            super().take_focus()

    def import_file(self, path: Path | None = None) -> None:
        study = self.study
        if chosen := path or choose_table(self, "Import incidents"):
            dialog = ImportDialog(
                self,
                title="Import incidents",
                noun="incident",
                path=chosen,
                columns=INCIDENT_COLUMNS,
                study=study,
                job=lambda matching, progress: import_incidents(study, chosen, matching, progress),
            )
            dialog.imported.connect(lambda _: self.tabs.setCurrentWidget(self.register))
            dialog.open()

    def score(self) -> None:
        study = self._study
        if not (path := choose_table(self, "Choose the file to score")):
            return
        name = f"{path.stem} predictions.xlsx"
        if not (
            out := pick_save(self, "Save the predictions", name, "Excel (*.xlsx);;CSV (*.csv)")
        ):
            return

        def tell(scored: ScoredFile) -> None:
            inform(self, "The file is scored", f"{scored.summary}\n\nThe results are in {out}.")

        dialog = ImportDialog(
            self,
            title="Score a file",
            noun="incident",
            path=path,
            columns=SCORING_COLUMNS,
            study=study,
            job=lambda matching, progress: score_file(study, path, out, matching, progress),
            action="Score",
        )
        dialog.imported.connect(tell)
        dialog.open()

    def _tab_chosen(self) -> None:
        # Someone who goes along the tabs with the arrow keys must be able to go on.
        if self.predicting.isVisible() and not self.tabs.tabBar().hasFocus():
            self.take_focus()

    def _register_read(self, summary: InjurySummary) -> None:
        study = self.study
        self.patterns.present(summary)
        self.register.reload()
        self._reading.run(
            lambda progress: Precedents(study, progress), self.predicting.compare_with
        )

    def _keep(self, incident: dict[str, object]) -> None:
        if self.register.enter(incident):
            self.predicting.story.clear()

    def _predict_for(self, incident: dict[str, object]) -> None:
        self.tabs.setCurrentWidget(self.predicting)
        self.predicting.story.fill(incident)
