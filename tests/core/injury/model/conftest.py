import pytest

from core.demo.injuries import simulate_incidents
from core.injury.model.storage import load_starter
from core.injury.register.frames import as_frame
from core.injury.register.incidents import STORED


@pytest.fixture(scope="session")
def starter():
    return load_starter()


@pytest.fixture(scope="session")
def incidents():
    """Simulated, so good for checking behaviour and no evidence of accuracy. Do not alter."""
    return as_frame(simulate_incidents(300), STORED)
