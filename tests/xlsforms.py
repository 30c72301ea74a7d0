"""Editing an exported XLSForm as its user would."""

import openpyxl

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
