"""The list of measures: what to do about each factor. A study may rewrite any of them."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache

import resources
from core.errors import MineRiskError
from core.study.study import Study, Topic
from core.survey.form.definitions import first_edition, standard_questionnaire
from core.survey.form.questionnaire import Question, in_language
from core.survey.form.versions import current_form

KINDS = ("Training", "Management")
LONGEST_MEASURE = 400
"""Characters. Three of them must fit the report's first page."""

_SETTING = "measures"


@dataclass(frozen=True)
class Measure:
    kind: str
    text: str


UNWRITTEN = Measure("Management", "Ask the crews how this leads to risks, and agree on one change.")


def all_measures(study: Study) -> dict[str, Measure]:
    """The measure for each factor of the current questionnaire, by its name."""
    return {factor.name: measure_for(study, factor) for factor in current_form(study).factors}


def measure_for(study: Study, factor: Question) -> Measure:
    own = study.setting(_SETTING, {})
    return Measure(**own[factor.key]) if factor.key in own else standard_measure(factor)


def standard_measure(factor: Question) -> Measure:
    """Found by the wording, not the name: another questionnaire's f07 is another question."""
    return next(
        (
            _shipped()[standard.name]
            for standard in (*standard_questionnaire().factors, *first_edition().factors)
            if in_language(standard.title) == in_language(factor.title)
            or in_language(standard.text) == in_language(factor.text)
        ),
        UNWRITTEN,
    )


def set_measures(study: Study, changes: Mapping[str, Measure]) -> None:
    """Rewrite measures, by factor name. An empty text brings back the standard one."""
    factors = {factor.name: factor for factor in current_form(study).factors}
    with study.transaction():
        own = dict(study.setting(_SETTING, {}))
        for name, measure in changes.items():
            text = " ".join(measure.text.split())
            if name not in factors:
                raise MineRiskError(f"The questionnaire has no factor named {name}.")
            if measure.kind not in KINDS:
                raise MineRiskError(f"A measure is one of {' or '.join(KINDS)}.")
            if len(text) > LONGEST_MEASURE:
                raise MineRiskError(
                    f"Keep the measure for {in_language(factors[name].title)} within "
                    f"{LONGEST_MEASURE} characters. It has {len(text)}."
                )
            own.pop(factors[name].key, None)
            if text:
                own[factors[name].key] = asdict(Measure(measure.kind, text))
        study.set_setting(_SETTING, own, Topic.RISK)
        study.log("Edited the list of measures")


@cache
def _shipped() -> dict[str, Measure]:
    data = tomllib.loads((resources.FOLDER / "measures.toml").read_text(encoding="utf-8"))
    return {name: Measure(**entry) for name, entry in data.items()}
