"""The versions of the questionnaire that a study holds, and its survey rounds."""

import hashlib
import re
from dataclasses import replace

from core.errors import MineRiskError
from core.study.study import Study, Topic
from core.survey.form.definitions import from_json, to_json
from core.survey.form.questionnaire import Questionnaire
from core.survey.store import forms as store

FIRST_ROUND = "1"
ROUND_TITLES = "round_titles"
"""The setting that holds the renamed rounds' titles, by key."""


def all_forms(study: Study) -> dict[str, Questionnaire]:
    """Every version by its id, oldest first."""
    return study.cached(_load_forms, Topic.FORM)


def current_form(study: Study) -> Questionnaire:
    return next(reversed(all_forms(study).values()))


def add_form(study: Study, form: Questionnaire) -> Questionnaire:
    """Store `form` as the next version, which new interviews use from now on."""
    with study.transaction():
        latest = max((each.version for each in all_forms(study).values()), default=0)
        store_form(study, form := identified(replace(form, version=latest + 1)))
    return form


def identified(form: Questionnaire) -> Questionnaire:
    """With an id from its content, so that studies which share it read each other's exports."""
    return replace(form, id=hashlib.sha256(to_json(form).encode()).hexdigest()[:16])


def store_form(study: Study, form: Questionnaire) -> None:
    store.insert(study, form.id, form.version, to_json(form))
    study.log("Added a questionnaire", f"Version {form.version}")


def all_rounds(study: Study) -> list[str]:
    """The rounds' names, in the order in which they were started."""
    return store.rounds(study)


def current_round(study: Study) -> str:
    return str(study.setting("round", FIRST_ROUND))


def round_title(study: Study, key: str) -> str:
    """What a round is called now. Interviews and laptops keep its first name as its key."""
    return str(study.setting(ROUND_TITLES, {}).get(key, key))


def round_name(typed: str) -> str:
    """A name as it is kept: "Round 2" is "2"."""
    if name := re.sub(r"(?i)^round\s*(?=\d+$)", "", " ".join(typed.split())):
        return name
    raise MineRiskError("A round needs a name, such as 2 or 2027.")


def add_round(study: Study, name: str) -> str:
    """Add a round unless one has, or had, that name in any letter case. Returns its key."""
    name, titles = round_name(name), study.setting(ROUND_TITLES, {})
    keys = {title.casefold(): key for key, title in titles.items()}
    return store.insert_round(study, keys.get(name.casefold(), name))


def start_round(study: Study, name: str) -> str:
    """Make `name`, new or not, the round that new interviews belong to."""
    with study.transaction(Topic.FIELDWORK):
        name = add_round(study, name)
        study.set_setting("round", name)
        study.log("Switched to a round", name)
    return name


def _load_forms(study: Study) -> dict[str, Questionnaire]:
    return {row["id"]: from_json(row["definition"], row["id"]) for row in store.definitions(study)}
