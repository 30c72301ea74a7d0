"""Corrections to the matching of columns, which the study remembers for files like that one."""

from core.study.study import Study
from core.tables.read.matching import Corrections

_SETTING = "matchings"
_MOST_KEPT = 50


def remembered_matchings(study: Study | None) -> dict[str, Corrections]:
    """For `Matching.remembered`."""
    return dict(study.setting(_SETTING, {})) if study else {}


def remember_matching(study: Study, layout: str, corrections: Corrections) -> None:
    """Add to the corrections for files with this layout."""
    if corrections:
        kept = remembered_matchings(study)
        kept[layout] = {**kept.pop(layout, {}), **corrections}
        study.set_setting(_SETTING, dict(list(kept.items())[-_MOST_KEPT:]))
