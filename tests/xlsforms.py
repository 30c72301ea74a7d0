"""Editing an exported XLSForm as its user would."""

import openpyxl

from core.survey.form.revising import adopt_version, propose_version
from core.survey.form.xlsform_writer import export_xlsform

ENGLISH, HINDI = "label::English (en)", "label::हिन्दी (hi)"


def edited_form(study, path, edits, sheet="survey"):
    """`edits` maps a row's name to its new cells, or to None to delete it. New names are added."""
    export_xlsform(study, path)
    book = openpyxl.load_workbook(path)
    page = book[sheet]
    headers = [cell.value for cell in page[1]]
    rows = {row[headers.index("name")].value: row[0].row for row in page.iter_rows(min_row=2)}
    for name, cells in edits.items():
        row = rows.get(name, page.max_row + 1)
        for header, value in (
            dict.fromkeys(headers) if cells is None else {"name": name} | cells
        ).items():
            if header not in headers:
                headers.append(header)
                page.cell(1, len(headers), header)
            page.cell(row, headers.index(header) + 1).value = value
    book.save(path)
    return path


def _row(kind, label, **cells):
    return {"type": kind, ENGLISH: label, **cells}


ORDINARY = {
    "children": _row("integer", "How many children?"),
    "youngest": _row("date", "Born when?", relevant="${children} > 0", constraint=". <= today()"),
    "seen": _row(
        "select_multiple risk_type_choices",
        "Which have you seen?",
        constraint="not(selected(., 'none') and count-selected(.) > 1)",
        **{"constraint_message::English (en)": "None goes alone."},
    ),
    "seen_what": _row("text", "What else?", relevant="selected(${seen}, 'other')"),
    "where": _row("geopoint", "Where?", appearance="maps"),
    "twice": {"type": "calculate", "calculation": "${age} * 2"},
    "thanks": _row("note", "Thank you. Twice ${age} is ${twice}."),
}
"""What forms usually hold, to be added after the standard questions."""


def adopt_edits(study, folder, edits, sheet="survey"):
    path = edited_form(study, folder / "edited.xlsx", edits, sheet)
    return adopt_version(study, propose_version(study, path), {})
