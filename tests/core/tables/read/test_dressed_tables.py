"""A clean table, dressed up as people keep it, reads the same, and all of it is accounted for."""

import csv
import random
from datetime import date

import pytest
import xlsxwriter

from core.injury.register.file_columns import INCIDENT_COLUMNS
from core.survey.exchange.headers import survey_columns
from core.survey.form.definitions import standard_questionnaire
from core.survey.sampling.roster import roster_columns
from core.tables.read.reader import read_table

STORIES = ["Fell from the ladder and hurt his back.", "A total of 3 props gave way under him."]
MINES = ["North UG", "South OCP-II"]
SEEDS = 40


def incident(n, chance):
    return {
        "Date": date(2026, 1 + n % 12, 13 + n // 12).isoformat(),
        "Mine": chance.choice(MINES),
        "Description": f"{chance.choice(STORIES)[:-1]} in gallery {n}.",
        "Severity": chance.choice(["Minor", "Serious"]),
        "Days lost": chance.randint(0, 40),
        "Restricted days": chance.randint(0, 3),
    }


def worker(n, chance):
    return {
        "Emp no": f"E{100 + n}",
        "Name": chance.choice(["Max", "Ram Munda", "सीता"]),
        "Designation": chance.choice(["Fitter", "Overman"]),
        "Mine": chance.choice(MINES),
        "Shift": chance.choice("AB"),
    }


def interview(n, chance):
    scale = {name: chance.randint(1, 5) for name in ("risk_frequency", "f01", "f02", "f03")}
    consent = chance.choice(["group", "refused"])
    return {"Employee number": 100 + n, "Consent": consent, "Mine": chance.choice(MINES), **scale}


class Page:
    """One sheet, and the rows of it that hold the header or a record's first line."""

    def __init__(self, chance, records, merging):
        self.chance, self.merging = chance, merging
        self.rows, self.merges, self.read, self.extra = [], [], set(), set()
        if self.maybe():
            self.rows += [["Register of the area"], []][: chance.randint(1, 2)]
        split = chance.randint(1, len(records))
        for part in filter(None, (records[:split], records[split:])):
            self.table(part)
            ending = chance.choice([["Continued overleaf"], ["Prepared by", "", "Safety Officer"]])
            self.rows += [[], ending][: chance.randint(0, 2)]

    def maybe(self):
        return self.chance.random() < 0.35

    def table(self, records):
        names = list(records[0])
        if self.maybe():
            self.chance.shuffle(names)
        extra = self.chance.choice(["", "", "Sl. No.", "Checked by"])
        names = [extra] * bool(extra) + names
        self.extra |= {extra} - {""}
        self.header(names)
        above = None
        for count, record in enumerate(records, start=1):
            cells = [record.get(name, count if name == "Sl. No." else "AK") for name in names]
            self.record(names, cells, above)
            above = cells if len(self.rows) in self.read else None
            if self.maybe() and self.maybe():
                figures = [9 if isinstance(cell, int) else "" for cell in cells[1:]]
                labels = ["Total", "Total for April", "G. Total", "Sub Total (April)", "कुल योग"]
                self.rows.append([self.chance.choice(labels), *figures])
                above = None
            elif self.maybe() and self.maybe():
                self.rows.append(["APRIL 2026"])
                self.merges.append((len(self.rows) - 1, 0, len(self.rows) - 1, len(names) - 1))
                above = None
        if extra == "Sl. No." and self.maybe():
            self.rows.append([len(records) + 1])

    def header(self, names):
        top = len(self.rows)
        if self.maybe():
            self.rows += [[*names[:-2], "Particulars", ""], [""] * (len(names) - 2) + names[-2:]]
            self.merges += [(top, at, top + 1, at) for at in range(len(names) - 2)]
            self.merges.append((top, len(names) - 2, top, len(names) - 1))
        else:
            self.rows.append(names)
        if self.maybe():
            self.rows.append(
                [self.chance.choice(["({})", "{}"]).format(n) for n in range(1, len(names) + 1)]
            )
        self.read |= set(range(top + 1, len(self.rows) + 1))

    def record(self, names, cells, above):
        shown, row = list(cells), len(self.rows)
        for at in (names.index(name) for name in ("Mine", "Consent") if name in names):
            if not (above and above[at] == cells[at] and self.maybe()):
                continue
            if self.merging and self.rows[-1][at] == cells[at]:
                self.merges.append((row - 1, at, row, at))
                shown[at] = ""
            else:
                shown[at] = self.chance.choice(["-do-", '"', "Ditto"])
        self.rows.append(shown)
        self.read.add(row + 1)
        if "Description" in names and self.maybe():
            at = names.index("Description")
            shown[at], _, rest = shown[at].partition(" in ")
            self.rows.append([f"in {rest}" if n == at else "" for n in range(len(names))])


def save(path, pages):
    if path.suffix == ".csv":
        width = max(map(len, pages[0].rows))
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([*row, *[""] * (width - len(row))] for row in pages[0].rows)
        return
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        for number, page in enumerate(pages):
            sheet = book.add_worksheet(f"Part {number}")
            for top, left, *end in page.merges:
                sheet.merge_range(top, left, *end, "")
            for row, cells in enumerate(page.rows):
                sheet.write_row(row, 0, cells)
        book.add_worksheet("Notes").write_row(0, 0, ["Kept by", "the safety office"])


@pytest.mark.parametrize("make", [incident, worker, interview])
def test_a_dressed_table_reads_as_the_clean_one(study, tmp_path, make):
    columns = {
        incident: INCIDENT_COLUMNS,
        worker: roster_columns(study),
        interview: survey_columns(standard_questionnaire()),
    }[make]
    for seed in range(SEEDS):
        chance = random.Random(seed)
        records = [make(n, chance) for n in range(chance.randint(2, 9))]
        with (tmp_path / "clean.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([records[0], *(each.values() for each in records)])
        path = tmp_path / f"dressed{chance.choice(['.csv', '.xlsx', '.xlsx'])}"
        split = chance.randint(1, len(records)) if path.suffix == ".xlsx" else len(records)
        parts = filter(None, (records[:split], records[split:]))
        pages = [Page(chance, part, merging=path.suffix == ".xlsx") for part in parts]
        save(path, pages)

        table, clean = read_table(path, columns), read_table(tmp_path / "clean.csv", columns)
        assert not list(table.rejected), seed
        assert table.values == clean.values, seed
        account = table.account
        assert list(account.sheets) == ["Notes"] * (path.suffix == ".xlsx"), seed
        assert set(account.columns) == set().union(*(page.extra for page in pages)), seed
        for number, page in enumerate(pages):
            name = f"Part {number}" if path.suffix == ".xlsx" else ""
            named = [
                row for (_, sheet), rows in account.rows.items() if sheet == name for row in rows
            ]
            filled = {row for row, cells in enumerate(page.rows, start=1) if any(cells)}
            assert sorted(named) == sorted(filled - page.read), seed
