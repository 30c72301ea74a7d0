import pytest

from core.study import keys
from tests.fieldwork import Field


@pytest.fixture
def field(study, monkeypatch):
    """Laptops for the `study`, whose keys are quick to derive."""
    monkeypatch.setattr(keys, "_ROUNDS", 1)
    with Field(study) as field:
        yield field
