import pytest

from gui.interview.screen import InterviewScreen


@pytest.fixture
def screen(study, show):
    screen = show(InterviewScreen(study))
    screen.lobby.interviewer.setText("Asha")
    return screen
