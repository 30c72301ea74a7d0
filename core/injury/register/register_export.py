"""The register as a file: whole, or in the columns of India's Form J. Both name the injured."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

import pandas as pd

from core.injury.register.browsing import HEADERS, kinds
from core.injury.register.frames import load_frame
from core.injury.register.incidents import Kind
from core.progress import SILENT, Progress
from core.study.study import Study
from core.tables.write.writer import write_frame

FORM_J = {
    "serial": "Sl. No.",
    "entered": "Date of entry",
    "date": "Date of accident",
    "accident_time": "Time of accident",
    "subunit": "Classification by place of accident",
    "classification": "Classification by cause",
    "narrative": "Brief description of cause of accident",
    "injured_name": "Name of injured worker",
    "injured_number": "Sl. No. from Register in Form B",
    "occupation": "Nature of employment",
    "nature": "Nature of injury",
    "body_part": "Parts of body injured",
    "returned": "Date of return of injured person to work",
    "days_lost": "Duration of enforced absence (in days)",
    "initials": "Initials of attending medical practitioner",
    "remarks": "Remarks",
    "mine": "Name of mine",
}
"""The form's sixteen columns (Mines Rules 1955, rule 76), and the mine that heads it."""


def export_register(
    study: Study,
    register: pd.DataFrame,
    path: Path,
    progress: Progress = SILENT,
    *,
    labelled: bool = False,
) -> int:
    """Write every field of these rows of `list_incidents`, under its name or else its label."""
    # An alert that the model read must not come back in as the officer's own.
    headers = HEADERS | {"alert": "Alert raised"} if labelled else {"alert": "raised_alert"}
    return _write(study, register, headers, path, progress)


def export_form_j(
    study: Study, register: pd.DataFrame, path: Path, progress: Progress = SILENT
) -> int:
    """Write every injury among these rows, and every case with no outcome yet, oldest first.

    None is left out for being slight: which must be reported is not for MineRisk to say.
    """
    kind = kinds(load_frame(study)).reindex(register.index)
    rows = register[(kind >= Kind.INJURY) | (kind == Kind.AWAITING)].iloc[::-1].astype(object)
    for name in ("nature", "body_part"):
        guessed = rows["suggested"].astype("str").str.contains(name, na=False) & rows[name].notna()
        rows.loc[guessed, name] += " (suggested, not confirmed)"
    unfinished = rows["status"].where(rows["status"] != "Closed")
    employer = "Contractor: " + rows["contractor"].astype("str")
    parts = zip(rows["counts_as"], unfinished, employer, rows["remarks"], strict=True)
    form = rows.assign(
        serial=range(1, len(rows) + 1),
        classification=rows["classification"].fillna(rows["cause_found"]),
        initials=None,
        remarks=[". ".join(part for part in each if isinstance(part, str)) for each in parts],
    )
    return _write(study, form[list(FORM_J)], FORM_J, path, progress)


def _write(
    study: Study, table: pd.DataFrame, headers: Mapping[str, str], path: Path, progress: Progress
) -> int:
    if path.suffix.lower() == ".xlsx":  # So that Excel can filter by month.
        days = ("date", "entered", "returned")
        table = table.assign(**{n: table[n].map(date.fromisoformat, "ignore") for n in days})
    write_frame(path, table.rename(columns=headers), progress, simulated=study.simulated)
    study.log("Exported the register", f"{len(table):,} rows")
    return len(table)
