import json
import subprocess
import sys

from core.demo.workforce import simulate_fieldwork
from core.fieldwork.packs import make_pack
from core.files import RETURN_SUFFIX
from tests.risk_support import trained

HEAVY = {"numba", "sklearn", "scipy", "gensim", "matplotlib", "pandas", "fpdf"}


def test_a_laptops_day_loads_no_heavy_library(study, tmp_path, pytestconfig):
    simulate_fieldwork(study, len(trained(study)))
    pack = make_pack(study, tmp_path / "A.mrpack", "A")
    command = [sys.executable, "-m", "benchmarks.laptop", pack.path, pack.passphrase, "2"]
    day = subprocess.run(command, capture_output=True, cwd=pytestconfig.rootpath, timeout=120)
    assert day.returncode == 0, day.stderr.decode()
    assert (tmp_path / "A.pdf").exists() and list(tmp_path.glob(f"*{RETURN_SUFFIX}"))
    loaded = set(json.loads(day.stdout)["modules"])
    assert {"core.risk.person", "core.injury.text.alerts"} <= loaded
    assert not HEAVY & loaded
    assert not [path for path in json.loads(day.stdout)["sources"] if "numpy" in path]
