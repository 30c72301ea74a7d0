"""The one page that keeps a study from being lost with its passphrase."""

from datetime import date
from pathlib import Path

from core.reporting.pdf.document import Document


def write_recovery_sheet(path: Path, study_name: str, passphrase: str) -> None:
    sheet = Document("MineRisk recovery sheet")
    sheet.title_block("Recovery sheet", f"MineRisk, {date.today().day} {date.today():%B %Y}")
    sheet.heading("Study")
    sheet.paragraph(study_name or "_" * 50, size=14)
    sheet.heading("Passphrase")
    sheet.use(24, bold=True)
    sheet.multi_cell(0, 12, passphrase, border=1, align="C", padding=6, new_x="LMARGIN")
    sheet.ln(2)
    sheet.paragraph("Type it exactly: capitals, spaces and hyphens all count.", muted=True)
    sheet.heading("Look after this page")
    sheet.bullets(
        [
            "Print it, then delete this file.",
            "Lock it away, apart from the computer. With it and the study's file, anyone can "
            "read what workers have said in confidence.",
            "Nobody can reset the passphrase. Without it the study and its backups stay shut.",
            "When you change the passphrase, print a new sheet and destroy this one.",
        ]
    )
    sheet.save(path)
