from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from gui.kit.files import pick_file, pick_save


def test_exports_start_outside_documents_wherever_files_were_opened(qapp, monkeypatch, tmp_path):
    offered = []

    def save(_parent, _title, suggested, _filter):
        offered.append(Path(suggested))
        return str(tmp_path / "chosen.csv"), ""

    synced = str(tmp_path / "OneDrive" / "Documents" / "roster.csv")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (synced, ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", save)
    pick_file(None, "Open", "")
    for _ in range(2):
        pick_save(None, "Save", "Aux.csv", "CSV (*.csv)")
    assert offered == [Path.home() / "MineRisk exports" / "Aux_.csv", tmp_path / "Aux_.csv"]
