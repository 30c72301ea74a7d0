from dataclasses import replace

import numpy as np
import pytest

from core.demo.respondents import simulate_interviews
from core.errors import MineRiskError
from core.survey.records.flags import near_copies
from core.survey.records.interviews import Source, add_interviews
from core.survey.records.listing import FLAGGED, load_listing
from core.survey.records.quality import Decision, decide
from core.survey.records.responses import load_responses
from tests.support import interview

ALL_THREES = {f"f{n:02d}": 3 for n in range(1, 37)}


def flagged(study):
    table = load_listing(study).where(status=FLAGGED)
    return dict(zip(table["interview"], table["flags"], strict=True))


def test_ordinary_interviews_are_not_flagged(surveyed):
    assert flagged(surveyed) == {}


def test_an_empty_study_has_an_empty_listing(study):
    listing = load_listing(study)
    assert listing.table.empty
    assert listing.counts_by_stratum() == {"Non-executive": 0, "Supervisor": 0, "Executive": 0}


def test_each_sign_is_flagged_by_name(surveyed):
    original, *others = simulate_interviews(surveyed, 120)[:1] + simulate_interviews(surveyed, 2, 9)
    straight = interview(surveyed, "a", ALL_THREES)
    fast = interview(surveyed, "b", others[0].answers, seconds=50)
    typed_in = interview(surveyed, "c", others[1].answers, seconds=50, source=Source.PAPER)
    copy = interview(surveyed, "d", original.answers | {"f01": 1, "f09": 5})
    practice = interview(surveyed, "", ALL_THREES, practice=True)
    add_interviews(surveyed, [straight, fast, typed_in, copy, practice])
    assert flagged(surveyed) == {
        straight.id: "One answer throughout",
        fast.id: "Implausibly fast",
        copy.id: "Near-copy of another",
        original.id: "Near-copy of another",
    }


def test_only_the_odd_interviewer_stands_apart(study):
    def lowered(each):
        lower = {
            k: max(v - 1, 1) for k, v in each.answers.items() if k in ALL_THREES and v != "declined"
        }
        return replace(each, answers=each.answers | lower)

    interviews = simulate_interviews(study, 90)
    add_interviews(study, [lowered(i) if i.interviewer[-1] == "B" else i for i in interviews])
    assert flagged(study) == {i.id: "Interviewer stands apart" for i in interviews[1::3]}


def test_a_flagged_interview_counts_until_it_is_excluded(study):
    add_interviews(study, [suspect := interview(study, "a", ALL_THREES)])
    assert len(load_responses(study).counted) == 1
    with pytest.raises(MineRiskError, match="reason"):
        decide(study, [suspect.id], Decision.EXCLUDED, "")
    for decision, counted in ((Decision.EXCLUDED, 0), (Decision.KEPT, 1)):
        decide(study, [suspect.id], decision, "Asked the interviewer")
        assert len(load_responses(study).counted) == counted
        assert load_listing(study).table["status"].tolist() == [decision.capitalize()]


def test_a_copy_with_five_answers_changed_is_flagged_unless_it_is_the_same_person_s():
    levels = np.random.default_rng(0).integers(1, 6, (40, 36)).astype(np.uint8)
    levels[[1, 3], 5:] = levels[[0, 2], 5:]
    people = np.r_[0, 1, 2, 2, 4:40]
    assert np.flatnonzero(near_copies(levels, people)).tolist() == [0, 1]
