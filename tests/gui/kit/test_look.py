import sys
import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import delete

from core import crashlog
from core.reporting.palette import DARK, LIGHT
from core.survey.new_study import create_study
from gui.kit import dialogs as presenter
from gui.kit import tasks, theme
from gui.kit.chart import Chart
from gui.kit.dialogs import Dialog, confirm
from gui.kit.layout import Columns, page, scrolling
from gui.kit.screen import Screen
from gui.kit.widgets import Banner, Button, Card, Label, StatTile
from tests.gui.keyboard import ENTER, type_keys


def test_users_text_is_never_markup(show):
    text = "<h1>R&D</h1><img src=x>"
    label, button, tip = show(Label(text)), show(Button(text, tip=text)), QTextDocument()
    tip.setHtml(button.toolTip())
    assert label.sizeHint().height() <= 2 * label.fontMetrics().height()
    assert (tip.toPlainText(), button.shortcut().isEmpty()) == (text, True)


def test_columns_fold_evenly_when_narrow(show, settle):
    tiles = [StatTile(name) for name in "abcd"]
    columns = show(Columns(*tiles, min_width=250))
    assert len({tile.y() for tile in tiles}) == 1
    columns.resize(800, 400)
    settle()
    assert len({tile.y() for tile in tiles}) == len({tile.x() for tile in tiles}) == 2


def test_a_chart_is_drawn_on_a_worker_follows_the_theme_and_saves(
    show, settle, click, pick, tmp_path
):
    threads, chart = [], show(Chart("Classes"), (400, 300))
    chart.plot(lambda figure, _: threads.append(threading.current_thread()) or figure.subplots())
    settle()
    assert chart.image.pixelColor(1, 1).name() == LIGHT.surface
    theme.set_appearance("dark")
    try:
        settle()
        assert chart.image.pixelColor(1, 1).name() == DARK.surface
    finally:
        theme.set_appearance("system")
    assert threading.current_thread() not in threads
    pick(tmp_path / "classes")
    click(chart, "Save as SVG…")
    assert "<svg" in (tmp_path / "classes.svg").read_text("utf-8")


def test_charts_are_drawn_once_each_and_those_in_sight_first(show, settle):
    charts, order = [Chart(name, height=300) for name in "abcd"], []
    area = show(scrolling(page(*charts)), (400, 280))
    area.verticalScrollBar().setValue(charts[2].y())
    for name, chart in zip("dcba", reversed(charts), strict=True):
        chart.plot(lambda *_: order.append("replaced before its turn"))
        chart.plot(lambda *_, name=name: order.append(name))
    settle()
    assert order == list("cabd")


def test_a_chart_that_is_deleted_while_it_is_drawn_holds_up_no_other(show, settle, qtbot):
    doomed, other = Chart("First"), Chart("Second")
    show(page(doomed, other))
    begun, deleted = threading.Event(), threading.Event()
    doomed.plot(lambda *_: begun.set() or deleted.wait())
    other.plot(lambda figure, _: figure.subplots())
    qtbot.waitUntil(begun.is_set)
    delete(doomed)
    deleted.set()
    settle()
    assert not other.image.isNull()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_unexpected_error_on_any_thread_gets_one_calm_dialog(show, settle, texts, monkeypatch):
    def fail():
        raise KeyError("employee 4711 answered daily")

    window = show(QWidget())
    monkeypatch.setattr(presenter, "_present", lambda _, e: presenter._open_dialog(window, e))
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    tasks.catch_uncaught_errors()
    for _ in range(2):
        (thread := threading.Thread(target=fail)).start()
        thread.join()
    settle()

    (dialog,) = window.findChildren(Dialog)
    log = crashlog.log_path().read_text("utf-8")
    assert str(crashlog.log_path()) in texts(dialog)
    assert "KeyError" in log
    assert "in fail" in log
    assert "4711" not in log + texts(dialog).replace(str(crashlog.log_path()), "")
    dialog.close()


def test_a_stray_enter_does_nothing_dangerous(show):
    window = show(QWidget())
    QTimer.singleShot(50, lambda: type_keys(QApplication.activeModalWidget(), ENTER))
    assert not confirm(window, "Discard?", "It will be erased.", "Discard", danger=True)


def test_a_cards_note_takes_the_same_room_with_or_without_a_title(show):
    cards = [Card(title, "A note that wraps. " * 20) for title in ("Title", "")]
    for card in cards:
        card.body.addStretch(1)
        card.resize(600, 400)
        show(card)
    assert cards[0].note.size() == cards[1].note.size()


def test_any_chart_saved_from_a_simulated_study_says_so(show, click, pick, tmp_path):
    with create_study(tmp_path / "Demo.minerisk", "a long passphrase", simulated=True) as study:
        screen, chart = Screen(study, "Fieldwork"), Chart("Progress")
        screen.body.addWidget(chart)
        chart.plot(lambda figure, _: figure.subplots())
        pick(tmp_path / "progress.svg")
        click(show(screen), "Save as SVG…")
    assert "Simulated data" in (tmp_path / "progress.svg").read_text("utf-8")


def test_a_narrow_banner_shows_every_line(show):
    banner = Banner("Get medical help now, and make the place safe. " * 4)
    show(scrolling(page(banner, None)), (170, 900))
    assert banner.label.height() >= banner.label.heightForWidth(banner.label.width())


def test_tab_follows_the_layout_and_reaches_text_that_must_be_scrolled(show):
    dialog, last, first = Dialog(None, "Order"), Button("Last"), Button("First")
    last.setParent(dialog)
    text = scrolling(page(Label("A line\n" * 80)))
    for part in (first, text, last):
        dialog.body.addWidget(part)
    show(dialog, (500, 300))
    reached = [dialog.focusWidget()]
    for _ in range(2):
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Tab)
        reached.append(dialog.focusWidget())
    assert reached == [first, text, last]
