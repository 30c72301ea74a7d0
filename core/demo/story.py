"""The demo's year: a mine that stood out, an action there, and a second round with its effect.

The effect is built in, so it shows how the screens read and nothing about real training.
"""

import random
from dataclasses import replace
from datetime import date, timedelta

from core.demo.injuries import simulate_incidents
from core.demo.respondents import MINES, simulate_interviews
from core.injury.figures.hours import add_months, set_hours, this_month
from core.injury.register.entry import add_incident
from core.injury.register.incident_import import add_incidents
from core.injury.register.incidents import Incident, stage_of
from core.review.actions import Action, all_actions, finish_action, save_action
from core.study.study import Study
from core.survey.form.questionnaire import LABEL
from core.survey.form.versions import current_form, start_round
from core.survey.records.identity import derived_id
from core.survey.records.interviews import Interview, add_interviews
from core.survey.sampling.plan import designations

_TRAINED_MINE = MINES[0]
_TRAINED_DAYS_AGO = 280
_MONTHS = 30
_WORKERS = dict(zip(MINES, (720, 660, 640), strict=True))
_HOURS_A_MONTH = 190
_CAUSES = {
    "04": "Fall of roof or side",
    "05": "Dust",
    "08": "Hand tools",
    "17": "Slip or fall",
    "21": "Caught in or between",
    "27": "Handling materials",
}
"""By MSHA's type of accident."""
_PLACES = ("Face", "Haulage road", "Workshop", "Pit top")
_NEAR_MISSES = {
    "A stone dropped from the side of the gallery behind a fitter. Nobody was hurt.": "04",
    "A worker slipped on the lamp room's wet steps and caught the rail. Nobody was hurt.": "17",
    "A spanner slid off the workbench and missed a helper's foot. Nobody was hurt.": "08",
}


def _ago(days: float) -> date:
    return date.today() - timedelta(days)


def survey_twice(study: Study, count: int) -> None:
    """Two rounds of the same people, a year apart. The second is left as the current one."""
    form, chance = current_form(study), random.Random(0)
    label, drivers = form[LABEL].key, {factor.key for factor in form.factors[:12:4]}

    def a_year_earlier(now: Interview) -> Interview:
        bolder = now.mine == _TRAINED_MINE and chance.random() < 0.65
        answers = dict(now.answers)
        for key in (label, *(factor.key for factor in form.factors)):
            if isinstance(level := answers[key], int) and level > 0:
                shift = chance.choices((-1, 0, 1), (1, 6 if key == label else 2, 1))[0]
                shift += bolder * (2 if key == label else key in drivers)
                answers[key] = min(5, max(1, level + shift))
        return replace(now, id=derived_id(study, "earlier", now.id), answers=answers)

    def dated(interviews: list[Interview], days_ago: int) -> list[Interview]:
        days = (str(_ago(days_ago - 28 * place // count)) for place in range(count))
        return [replace(each, date=day) for each, day in zip(interviews, days, strict=True)]

    def asked() -> list[Interview]:
        """Each mine has a kind of risk that is taken most."""
        interviews, kind = simulate_interviews(study, count), form["risk_type"]
        for each in interviews[::3]:
            each.answers[kind.key] = kind.choices[1 + MINES.index(each.mine) % 2].value
        return interviews

    add_interviews(study, dated(list(map(a_year_earlier, asked())), 395))
    start_round(study, "2")
    add_interviews(study, dated(asked(), 30))


def keep_a_register(study: Study, count: int) -> None:
    """`count` incidents up to this week, and the hours worked."""
    chance, trades = random.Random(0), list(designations(study).values())

    def placed(incident: Incident, days_ago: float) -> Incident:
        weights = (1, 2, 2) if days_ago < _TRAINED_DAYS_AGO else (3, 2, 2)
        if chance.random() < 0.2:
            narrative, kind = chance.choice(list(_NEAR_MISSES.items()))
            incident = dict.fromkeys(incident) | {"outcome": "near miss", "accident_type": kind}
            incident |= {"narrative": narrative, "stage": stage_of(incident)}
        return incident | {
            "date": str(_ago(days_ago)),
            "mine": chance.choices(MINES, weights)[0],
            "occupation": chance.choices(trades, (16, 3, 1))[0],
            "subunit": chance.choices(_PLACES, (5, 3, 2, 1))[0],
            "cause_found": _CAUSES.get(incident["accident_type"]),
            "shift": chance.choices(("First", "Second", "Night"), (4, 3, 3))[0],
        }

    days = sorted(chance.sample(range(6, 30 * (_MONTHS - 1)), count - 1), reverse=True)
    add_incidents(study, list(map(placed, simulate_incidents(count - 1), days)))
    latest = {
        "date": str(_ago(5)),
        "mine": MINES[1],
        "narrative": "A slab fell from the roof while he was setting a prop, and broke his leg.",
        "injured_name": "Simulated worker 17",
        "occupation": trades[0],
        "cause_found": _CAUSES["04"],
        "outcome": "03",
        "alert": "high_potential",
        "still_open": True,
    }
    add_incident(study, latest)
    for month in (add_months(this_month(), -back) for back in range(1, _MONTHS)):
        for mine, workers in _WORKERS.items():
            hours = round(workers * _HOURS_A_MONTH * chance.uniform(0.93, 1.07))
            set_hours(study, mine, month, {"hours": str(hours), "workers": str(workers)})


def take_actions(study: Study) -> None:
    text = (
        "Toolbox talks on testing the roof before every shift, led by the crews' own senior hands"
    )
    talks = save_action(study, Action(text, "Mine manager", _ago(270), _TRAINED_MINE))
    finish_action(study, talks.number, "Twelve talks, on all shifts.", 640, _ago(_TRAINED_DAYS_AGO))
    for action in all_actions(study):
        if action.kind == "authority":
            finish_action(study, action.number, "The inspector was told.", day=action.due)
    text = "Replace the worn steps and handrail at the lamp room"
    save_action(study, Action(text, "Colliery engineer", _ago(9), MINES[2]))
    text = "Refresher on stopping unsafe work without blame"
    save_action(study, Action(text, "Training officer", _ago(-20), trade="supervisor"))
