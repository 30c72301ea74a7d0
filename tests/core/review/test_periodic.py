import re
from datetime import date, timedelta

import pytest

from core.injury.figures.hours import add_months, set_hours, this_month
from core.injury.figures.rates import incident_figures
from core.injury.register.entry import add_incident
from core.reporting.contents import write_review
from core.reporting.pdf.document import Document
from core.review import Action, finish_action, review_of, save_action, side_by_side
from core.review.attention import weekly_reminders
from core.survey.records.identity import person_of
from core.survey.sampling.plan import Worker
from core.survey.sampling.roster import add_workers

YESTERDAY = date.today() - timedelta(1)


def log(study, day, outcome, mine="North", **more):
    values = {"narrative": f"{outcome} at {mine}", "alert": "none", "injured_name": "Ramu Mahto"}
    add_incident(study, values | {"date": str(day), "outcome": outcome, "mine": mine} | more)


@pytest.fixture
def register(study):
    log(study, "2024-01-31", "fatal")
    log(study, "2024-02-29", "reportable", days_lost=12)
    log(study, "2024-02-03", "first aid", "East")
    log(study, "2024-02-04", "near miss", "East")
    log(study, "2024-03-01", "reportable", days_lost=5)
    for mine in ("North", "East"):
        for month in ("2024-01", "2024-02"):
            set_hours(study, mine, month, {"hours": "250000"})
    save_action(study, Action("Guard the belt", "Fitter", YESTERDAY, "East"))
    return study


@pytest.fixture
def printed(monkeypatch):
    """Each text of the PDF, with how far down its page it stands."""
    texts = []

    def recording(write):
        def record(self, *args, **more):
            if not more.get("dry_run"):
                texts.append((args[2] if len(args) > 2 else "", self.y))
            return write(self, *args, **more)

        return record

    for name in ("cell", "multi_cell"):
        monkeypatch.setattr(Document, name, recording(getattr(Document, name)))
    return texts


def pages(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


def test_the_review_needs_no_survey(register, run):
    register.close()
    line = "review", register.path, "--from", "2024-01", "--to", "Feb 2024", "--json"
    found = run(*line).json
    counts = {"deaths": 1, "injuries": 3, "lost_time": 2, "near_misses": 1, "days_lost": 12}
    assert (counts | {"hours": 1e6, "actions_overdue": 3}).items() <= found.items()
    rate = [found[key] for key in ("lost_time_rate", "rate_low", "rate_high")]
    assert rate == pytest.approx([2, 0.2422, 7.2247], abs=1e-3)
    east = run(*line, "--mine", "east").json
    assert [east[key] for key in ("deaths", "hours", "actions_overdue")] == [0, 5e5, 1]
    assert "no mine" in run(*line, "--mine", "Eest", status=1).stderr
    assert "not a month" in run(*line, "--from", "2024-13", status=1).stderr
    assert "before it begins" in run(*line, "--from", "2025-01", status=1).stderr


@pytest.mark.parametrize(("language", "first"), [("en", "1 person died"), ("hi", "मृत्यु हुई")])
def test_the_pages_lead_with_a_death_and_name_nobody(register, printed, tmp_path, language, first):
    review = review_of(register, "2024-01", "2024-06")
    write_review(register, review, tmp_path / "r.pdf", language)
    texts = [text for text, _ in printed]
    assert first in texts[2] and "Guard the belt" in texts and "Ramu" not in str(texts)
    assert pages(tmp_path / "r.pdf") == 2


def test_a_grave_injury_is_listed_as_such_above_a_later_near_miss(study, printed, tmp_path):
    log(study, "2024-02-01", "serious", narrative="Buried by a roof fall", alert=None)
    log(study, "2024-02-09", "near miss", alert="high_potential")
    write_review(study, review_of(study, "2024-02", "2024-02"), tmp_path / "r.pdf")
    texts = [text for text, _ in printed]
    assert texts.index("Grave: Roof or side") < texts.index("#2")


def test_home_asks_for_last_months_hours_of_the_mines_that_lack_them(study):
    for mine, back in (("North", 2), ("North", 1), ("East", 2), ("Closed", 5)):
        set_hours(study, mine, add_months(this_month(), -back), {"hours": "1000"})
    reminders = weekly_reminders(study, incident_figures(study))
    assert [each.detail[:5] for each in reminders if each.subject == "hours"] == ["East:"]


def test_there_are_two_pages_with_nothing_to_say_or_far_too_much(study, printed, tmp_path):
    write_review(study, review_of(study, "2024-01", "2024-01"), tmp_path / "empty.pdf")
    with study.transaction():
        for number in range(12):
            names = dict.fromkeys(
                ("cause_found", "subunit", "occupation", "shift"), f"{number}" * 60
            )
            log(study, f"20{10 + number}-05-05", "fatal", **names)
            action = save_action(study, Action("Word " * 300, "Owner " * 30, YESTERDAY, "North"))
            finish_action(study, action.number, "Result " * 200, 5, date(2021, 1, 1))
    write_review(study, review_of(study, "1990-01", "2024-12"), tmp_path / "full.pdf")
    assert (pages(tmp_path / "empty.pdf"), pages(tmp_path / "full.pdf")) == (2, 2)
    assert max(y for text, y in printed if not re.fullmatch(r"MineRisk  .*|[12]", text)) < 278
    assert "Actions overdue today: 24" in [text for text, _ in printed]


def test_actions_are_left_out_only_when_the_page_is_full(register, printed, tmp_path):
    for number in range(12):
        due = date.today() + timedelta(number - 4)
        save_action(register, Action(f"Job {number}", "Fitter", due))
    write_review(register, review_of(register, "2024-01", "2024-06"), tmp_path / "r.pdf")
    assert sum(text.startswith("Job") for text in {text for text, _ in printed}) == 12
    assert not any("more are listed" in text for text, _ in printed)


def test_a_trade_takes_its_rate_and_its_risk_taking_from_the_roster(surveyed):
    bolters = [(f"B{n}", "Name", "non_executive", "North") for n in range(50)]
    add_workers(surveyed, [Worker(person_of(surveyed, b[0]), *b, trade="Bolter") for b in bolters])
    log(surveyed, YESTERDAY, "reportable", occupation="Bolter", days_lost=3, cause_found="Roof")
    table = side_by_side(surveyed, "trade").set_index("Trade")
    bolter, post = table.loc["Bolter"], table.loc["Non-executive"]
    assert (bolter["Per 1,000 workers"], bolter["Top cause"]) == ("20.0 (0.51–111)", "Roof")
    assert bolter["Take risks often"] == f"{post['Take risks often']} (Non-executive)"
    assert post[["Lost time", "Per 1,000 workers"]].isna().all()
