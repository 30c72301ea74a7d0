"""Compiles the forest kernel while the package is built, so that the first retrain need not wait.

numba uses the result only on the same kind of processor and with the same versions. Anywhere else,
or if this fails, it compiles the kernel on first use.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_KERNEL_NEEDS = ("lazy-loader", "numba", "numpy", "threadpoolctl")
_GROW_ONE_TREE = """
import numpy as np
from core.risk.forest.growing import Workers, grow_forest
one = np.zeros(1, np.uint64)
grow_forest(np.zeros((1, 1), np.uint8), one, one == 0, one, Workers(1))
"""


class KernelHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [each for each in self.metadata.core.dependencies if each.startswith(_KERNEL_NEEDS)]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        beside_the_source = os.environ | {"NUMBA_CACHE_DIR": ""}
        subprocess.run([sys.executable, "-c", _GROW_ONE_TREE], cwd=self.root, env=beside_the_source)
        if version != "editable":
            for file in Path(self.root).glob("core/risk/forest/__pycache__/*.nb[ci]"):
                build_data["force_include"][str(file)] = file.relative_to(self.root).as_posix()
