"""The Risk screen: retraining, the report, and a tab for each kind of result."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from core import reporting
from core.i18n import Message
from core.progress import Progress, Update
from core.risk import ENSEMBLE, RiskStatus, Settings, read_ahead, retrain, risk_status
from core.study import Study, Topic
from gui.kit.files import open_outside, pick_save
from gui.kit.language import language, round_label, tr
from gui.kit.progress import run_modal
from gui.kit.screen import Screen
from gui.kit.tasks import run
from gui.kit.widgets import Banner, Button, EmptyState, MenuButton, Tabs, choice
from gui.risk.advice import AdvicePage
from gui.risk.factors import FactorsPage
from gui.risk.model import ModelPage
from gui.risk.overview import OverviewPage
from gui.risk.page import RiskPage, View
from gui.risk.people import PeoplePage
from gui.risk.research import ResearchPage
from gui.risk.round_order import RoundsDialog
from gui.risk.rounds import RoundsPage
from gui.risk.saving import save_all_tables, score_file
from gui.risk.training import LiveSearch, ask_settings
from gui.risk.workforce import WorkforcePage

RESEARCH = Message("For researchers")


class RiskScreen(Screen):
    topics = frozenset(
        {Topic.INTERVIEWS, Topic.FORM, Topic.RISK, Topic.FIELDWORK, Topic.VISITS, Topic.ACTIONS}
    )

    def __init__(self, study: Study) -> None:
        super().__init__(study, tr("Risk"))
        self._status: RiskStatus | None = None
        self._chosen_round = ""
        self._trains_by_itself = study.simulated
        self._add_actions()

        self.notice = Banner(tone="warning")
        self.live = LiveSearch()
        self.tabs = Tabs()
        self.pages: dict[str, RiskPage] = {}
        """Those that have been opened: building all at once would stall the window."""
        self._builders: dict[str, Callable[[Study], RiskPage]] = {
            Message("Overview"): partial(OverviewPage, go=self.go),
            Message("Workforce"): WorkforcePage,
            Message("Factors"): FactorsPage,
            Message("Advice"): AdvicePage,
            Message("People"): PeoplePage,
            Message("Rounds"): RoundsPage,
            Message("Model"): ModelPage,
            RESEARCH: partial(ResearchPage, tasks=self.tasks, retrain=self.retrain_with_settings),
        }
        for title in self._builders:
            self.tabs.addTab(QStackedWidget(), title)
        self.tabs.currentChanged.connect(self._open_tab)
        self._empty = EmptyState(
            tr("No interviews yet"),
            tr("Risk classes appear here once interviews have been entered, merged or imported."),
            Button(tr("Start an interview"), lambda: self.navigate.emit("interview"), "primary"),
            Button(tr("Go to Responses"), lambda: self.navigate.emit("responses")),
            icon="risk",
        )
        self._stack = QStackedWidget()
        for widget in (QWidget(), self._empty, self.tabs):
            self._stack.addWidget(widget)
        self.body.addWidget(self.notice)
        self.body.addWidget(self.live)
        self.body.addWidget(self._stack, 1)
        self.tasks.busy_changed.connect(self._offer_controls)
        self._offer_controls()

    def load(self, progress: Progress) -> RiskStatus:
        return risk_status(self.study)

    def present(self, status: RiskStatus) -> None:
        self._status = status
        self._stack.setCurrentWidget(self.tabs if status.rounds else self._empty)
        self.round.clear()
        for key, title in status.rounds.items():
            self.round.addItem(round_label(title), key)
        chosen = self._chosen_round in status.rounds and self._chosen_round
        self.round.setCurrentIndex(self.round.findData(chosen or status.leading_round))
        model = status.model
        self.subtitle.setText(
            tr(
                "Model {number}, trained {day}",
                number=model.number,
                day=model.trained_at[:10],
            )
            if model
            else ""
        )
        self._show_view()
        self._open_tab()
        if not self.isVisible():
            # A failure is reported if and when the tab that it concerns is opened.
            run(self, partial(read_ahead, self.study, status), failed=lambda _: None)
        # A newcomer to the demo should reach full charts without having to press anything.
        if self._trains_by_itself and not (model or status.shortfall):
            self.retrain()

    def go(self, title: str) -> None:
        self.tabs.setCurrentIndex(list(self._builders).index(title))

    def retrain(self, settings: Settings = ENSEMBLE, seed: int = 0, check: bool = True) -> None:
        self._trains_by_itself = False
        self.tasks.run(
            tr("Retraining"),
            lambda progress: retrain(self.study, settings, seed, check, progress),
            lambda record: self.notify(
                tr("Risk model {number} is trained and in use.", number=record.number)
            ),
            watch=self._watch,
            ended=self.live.end,
        )

    def retrain_with_settings(self) -> None:
        if chosen := ask_settings(self, self._status.model if self._status else None):
            self.retrain(*chosen)

    def save_report(self) -> None:
        name, round_name = f"{self.study.name} risk report.pdf", self.round.currentData()
        if not (path := pick_save(self, tr("Save the report"), name, "PDF (*.pdf)")):
            return

        def write(progress: Progress) -> None:
            reporting.write_report(self.study, path, round_name, progress, language().code)

        def written(_: None) -> None:
            self.notify(tr("Saved {name}", name=path.name))
            open_outside(path)

        run_modal(self, tr("Writing the report"), write, written)

    def _add_actions(self) -> None:
        self.basis = choice(
            [(tr("As reported"), False), (tr("As predicted"), True)], tr("Classes to show")
        )
        self.basis.activated.connect(self._show_view)
        self.round = choice([], tr("Round"))
        self.round.setMaximumWidth(160)
        self.round.activated.connect(self._choose_round)
        self.mine = choice([], tr("Mine"))
        self.mine.setMaximumWidth(170)
        self.mine.activated.connect(self._show_view)
        self._report = Button(tr("Save report…"), self.save_report, icon="paper")
        self._more = MenuButton(
            tr("More"),
            [
                (tr("Score a file…"), lambda: score_file(self)),
                (
                    tr("Save all tables…"),
                    lambda: save_all_tables(self, self.round.currentData(), self._mine),
                ),
                (tr("Survey rounds…"), lambda: RoundsDialog(self, self.study).ask()),
            ],
        )
        self.retrain_button = Button(
            tr("Retrain"), self.retrain, "primary", icon="refresh", tip="Ctrl+R"
        )
        QShortcut(QKeySequence("Ctrl+R"), self, self.retrain_button.click)
        for action in (
            self.basis,
            self.mine,
            self.round,
            self._more,
            self._report,
            self.retrain_button,
        ):
            self.add_action(action)

    def _choose_round(self) -> None:
        self._chosen_round = self.round.currentData()
        self._show_view()

    @property
    def _tab(self) -> str:
        return list(self._builders)[self.tabs.currentIndex()]

    def _open_tab(self) -> None:
        holder = self.tabs.currentWidget()
        if self._tab not in self.pages and isinstance(holder, QStackedWidget):
            page = self.pages[self._tab] = self._builders[self._tab](self.study)
            holder.addWidget(page)
            self._direct(page)
        self._offer_controls()

    @property
    def _mine(self) -> str:
        return self.mine.currentData() or ""

    def _show_view(self) -> None:
        chosen = self._mine
        self.mine.clear()
        self.mine.addItem(tr("All mines"), "")
        for name in self._status.mines.get(self.round.currentData(), []) if self._status else ():
            self.mine.addItem(name, name)
        self.mine.setCurrentIndex(max(0, self.mine.findData(chosen)))
        self._offer_controls()
        for page in self.pages.values():
            self._direct(page)

    def _direct(self, page: RiskPage) -> None:
        if status := self._status:
            predicted = status.trusted and self.basis.currentData()
            page.look_at(View(status, self.round.currentData() or "", self._mine, predicted))

    def _offer_controls(self) -> None:
        status, busy = self._status, self.tasks.busy
        page = self.pages.get(self._tab, RiskPage)
        surveyed = bool(status and status.rounds)
        self.basis.setVisible(bool(status and status.trusted) and page.by_basis)
        self.round.setVisible(self.round.count() > 1 and page.by_round)
        self.mine.setVisible(self.mine.count() > 1 and page.by_round)
        self._report.setEnabled(surveyed)
        self._more.setEnabled(surveyed and not busy)
        self.retrain_button.setEnabled(surveyed and not busy)
        self.notice.say(status.reason_to_retrain if status and not busy else "")

    def _watch(self, update: Update) -> None:
        if update.partial is not None and self._tab == RESEARCH:
            self.live.follow(update.partial)
