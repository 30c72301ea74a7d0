"""Probes of the files that the app writes and reads."""

import gzip
import zipfile
from pathlib import Path

from core import reporting, survey, tables
from core.i18n import Message

_HEADER = ["mine", "age"]
_ROW = ("झरिया", "41")

_ODS_SPACE = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"
_ODS_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
_ODS_SHEET = """<office:document-content><office:body><office:spreadsheet>
<table:table table:name="Sheet">{}</table:table>
</office:spreadsheet></office:body></office:document-content>"""
_ODS_CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'


def table_formats(folder: Path) -> str:

    import pyreadstat

    for suffix in tables.SUFFIXES:
        tables.write_table(folder / f"table{suffix}", _HEADER, [_ROW])
    text = (folder / "table.csv").read_text("utf-8-sig")
    (folder / "table.txt").write_text(text.replace(",", "\t"), "utf-16")
    (folder / "table.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(folder / "table.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", text)
    _write_ods(folder / "table.ods")

    columns = [tables.Column("mine", "Mine"), tables.Column("age", "Age")]
    only_written = {".sav": pyreadstat.read_sav, ".dta": pyreadstat.read_dta}
    paths = sorted(folder.iterdir())
    for path in paths:
        if read := only_written.get(path.suffix):
            with path.open("rb") as file:
                rows = read(file)[0].to_numpy()
        else:
            rows = [row.values.values() for row in tables.read_table(path, columns).rows()]
        assert list(map(tuple, rows)) == [_ROW], f"{path.name} came back changed"

    form = survey.standard_questionnaire()
    survey.write_xlsform(form, folder / "form.xlsx")
    wording = [question.text for question in survey.read_xlsform(folder / "form.xlsx").questions]
    assert wording == [question.text for question in form.questions], "the XLSForm was changed"
    return f"Wrote and read {', '.join(path.suffix[1:] for path in paths)} and an XLSForm."


def hindi_pdf(folder: Path) -> str:
    from matplotlib.figure import Figure

    def bars(figure: Figure, _palette: object) -> None:
        figure.subplots().barh(["झरिया", "Raniganj"], [3, 2])

    title = Message("Interview").in_language("hi")
    assert not title.isascii(), "the Hindi translation is missing"
    document = reporting.Document(title)
    # Shaping joins three letters into one, which is narrower than they are apart.
    joined = document.get_string_width("क्ष")
    assert joined < sum(map(document.get_string_width, "कष")), "Hindi letters are not joined"
    document.title_block(title)
    document.chart(bars, height_mm=30)
    document.save(folder / "page.pdf")
    content = (folder / "page.pdf").read_bytes()
    assert b"NotoSansDevanagari" in content, "the PDF lacks the Hindi font"

    for suffix in (".png", ".svg"):
        reporting.save_figure(bars, folder / f"chart{suffix}", size=(3, 1))
    return "Wrote a PDF in Hindi with a chart, and the chart as png and svg."


def _write_ods(path: Path) -> None:
    """The least that passes for one, as the app reads this format and never writes it."""

    rows = ("".join(map(_ODS_CELL.format, row)) for row in (_HEADER, _ROW))
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", _ODS_TYPE)
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        names = (f'xmlns:{n}="{_ODS_SPACE.format(n)}"' for n in ("office", "table", "text"))
        content = f"<content {' '.join(names)}>{_ODS_SHEET.format(table)}</content>"
        archive.writestr("content.xml", content)
