"""What a file's words mean: the names of outcomes, and MSHA's descriptions of its codes.

A name has a meaning only if it is known as a whole. "Potential fatality" is no death.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files

from core.tables.parse.cells import by_script, fold

_FILLER = re.compile(r"(?i)\b(injur(y|ies|ed)|accidents?|incidents?|cases?|चोट|दुर्घटना)(?!\w)")
# "Serious near miss" is a near miss, as a senior overman is an overman.
_NOBODY_HURT = re.compile(
    r"(?i)(serious|major|minor|high[ -]potential|hipo|significant|reportable)\W+"
    r"(near[ -]?miss|(property|equipment) damage|dangerous occurrence)"
)
_NUMBERING = re.compile(r"^\(?([A-Za-z]|[IVXivx]{2,4}|\d)[.)]\s+(?=\w{4})")
_HYPOTHETICAL = re.compile(r"(?i)\b(potential|possible|near|hipo)")
_NEGATED = re.compile(r"(?i)\b(no|non|not|without)\b")


@cache
def meaning_of(name: str) -> str | None:
    """MSHA's code, or the class, that an outcome's name stands for, if it is known."""
    if name.endswith(("?", "*")):  # A doubt, or a footnote that may change it.
        return None
    name = _NUMBERING.sub("", name)
    if harmless := _NOBODY_HURT.fullmatch(name):
        name = harmless[2]
    known = _wordings("outcome")
    # "Lost time injury (LTI)" and "Fatal / घातक" say one thing twice.
    parts = by_script(name) or re.split(r"[()]", name)
    if len(parts) > 1 and re.fullmatch(r"[A-Z.]{2,5}", parts[1]) and fold(parts[1]) not in known:
        del parts[1]
    for texts in ([name], [part for part in parts if fold(part)]):
        found = {known.get(fold(t)) or known.get(fold(_FILLER.sub("", t))) for t in texts}
        if len(found) == 1 and (meaning := found.pop()):
            return meaning
    return None


def suggested_meaning(name: str) -> str:
    """A guess for the user to confirm. Where there is none, the name stays a class of its own."""
    if _HYPOTHETICAL.search(name):
        return "near miss"
    words = [] if _NEGATED.search(name) else re.split(r"[\s,;/()?*-]+", name)
    return next(filter(None, map(meaning_of, words)), name)


def described_code(field: str, description: str) -> str | None:
    """The code that MSHA describes in these words."""
    return _wordings(field).get(fold(description))


@cache
def _wordings(name: str) -> dict[str, str]:
    listed = _book().get(name, {})
    own = {fold(code): code for code in listed if name == "outcome"}
    return own | {fold(text): code for code, texts in listed.items() for text in texts}


@cache
def _book() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files("resources").joinpath("incident_wordings.toml").read_text("utf-8"))
