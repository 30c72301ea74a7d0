import json
import os
from dataclasses import dataclass
from pathlib import Path

import hypothesis
import pytest
from click.testing import CliRunner

from core.cli.main import cli
from core.demo.respondents import simulate_interviews
from core.survey.new_study import create_study
from core.survey.records.interviews import add_interviews
from tests.support import KEY, PASSPHRASE

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep settings, logs and default study folders out of the developer's own."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setattr(Path, "home", lambda: home)


@pytest.fixture
def study(tmp_path):
    """An empty office study, open."""
    with create_study(tmp_path / "Test.minerisk", KEY) as opened:
        yield opened


@pytest.fixture
def surveyed(study):
    """The same with 120 simulated interviews."""
    add_interviews(study, simulate_interviews(study, 120))
    return study


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def run():
    """Run `minerisk-cli` with these arguments, and check its exit status."""

    def run(*arguments, status=0, passphrase=PASSPHRASE, env=None):
        result = CliRunner().invoke(
            cli,
            [str(argument) for argument in arguments],
            env={"MINERISK_PASSPHRASE": passphrase, **(env or {})},
            catch_exceptions=False,
        )
        assert result.exit_code == status, result.output
        return Outcome(result.exit_code, result.stdout, result.stderr)

    return run
