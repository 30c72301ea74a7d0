"""A simulated study of every released format must open whole. Never remake these samples."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from core.study.lifecycle import open_study
from core.survey.entry.drafts import Withdrawn, open_drafts, start_draft
from core.survey.records.cases import all_cases
from core.survey.records.interviews import Consent
from core.survey.records.transcript import changes
from tests.support import PASSPHRASE


@pytest.fixture(params=[1])
def sample(request, tmp_path):
    stored = Path(__file__).parent / "formats" / f"{request.param}.minerisk"
    return Path(shutil.copy(stored, tmp_path))


def test_its_records_are_all_there(sample, run):
    figures = run("status", sample, "--json").json
    expected = {"interviews": 149, "conflicts": 1, "excluded": 1, "drafts": 1, "incidents": 20}
    assert expected.items() <= figures.items()
    assert run("field", "passphrase", sample, "--laptop", "Laptop A", "--json").json["passphrase"]
    with open_study(sample, PASSPHRASE) as study:
        assert changes(study, all_cases(study)[0])[-1].why == "Mistyped"
        assert open_drafts(study)[0].answer("age") == 44
        with pytest.raises(Withdrawn):
            start_draft(study, Consent.GROUP, "SIM00009")


def test_its_model_scores_as_it_did(sample, run, tmp_path):
    run("risk", "score", sample, "--out", out := tmp_path / "scores.csv")
    scores = pd.read_csv(out, index_col="respondent_id")
    assert len(scores) == 94
    assert scores.loc[["SIM00001", "SIM00002"], "p2"].tolist() == pytest.approx(
        [0.39234139, 0.10300341]
    )
