"""Corrections to the matching of columns, which the study remembers for files like that one."""

from core.study.study import Study
from core.tables.matching import Corrections

_SETTING = "matchings"
_MOST_KEPT = 50


def remembered_matchings(study: Study | None) -> dict[str, Corrections]:
    """For `Matching.remembered`."""
    return dict(study.setting(_SETTING, {})) if study else {}


def remember_matching(study: Study, layout: str, corrections: Corrections) -> None:
    """Keep these corrections for files with this layout, in place of any earlier ones."""
    before = remembered_matchings(study)
    kept = {other: columns for other, columns in before.items() if other != layout}
    if corrections:
        kept[layout] = dict(corrections)
    if kept != before:
        study.set_setting(_SETTING, dict(list(kept.items())[-_MOST_KEPT:]))
