import pytest

from core.injury.frames import as_frame
from core.injury.incidents import STORED
from core.injury.model.storage import load_starter
from core.injury.simulation import simulate_incidents


@pytest.fixture(scope="session")
def starter():
    return load_starter()


@pytest.fixture(scope="session")
def incidents():
    """Simulated, so good for checking behaviour and no evidence of accuracy. Do not alter."""
    return as_frame(simulate_incidents(300), STORED)
