import subprocess
import sys

from core.fieldwork.joining import join
from core.fieldwork.packs import make_pack

A_DAY = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from benchmarks import driving
from gui.app import prepare_application

path, driving.PASSPHRASE = Path(sys.argv[1]), sys.argv[2]
application = QApplication(["minerisk", "-platform", "offscreen"])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(path.parent / "new"))
prepare_application()
with driving.entered(path, "interview") as (window, _):
    driving.watch(lambda: window.go("fieldwork"))
    from core.risk import result_at_interview
    print(*sys.modules)
"""


def test_interviewing_and_fieldwork_load_no_heavy_library(study, tmp_path):
    pack = make_pack(study, tmp_path / "A.mrpack", "A")
    join(pack.path, pack.passphrase, tmp_path / "A.minerisk")[0].close()
    command = [sys.executable, "-c", A_DAY, tmp_path / "A.minerisk", pack.passphrase]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert "gui.fieldwork.laptop" in loaded.split()
    assert {"numba", "sklearn", "scipy", "gensim", "matplotlib"}.isdisjoint(loaded.split())
