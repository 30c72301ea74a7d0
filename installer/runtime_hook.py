"""Runs first in both frozen programs, and gives them caches that outlast a launch.

Otherwise each launch would compile the forest kernel and list the computer's fonts anew.
"""

import os

import platformdirs

# minerisk.nsi empties this folder whenever it installs or uninstalls.
_cache = platformdirs.user_cache_path("MineRisk", appauthor=False)

os.environ["MPLCONFIGDIR"] = str(_cache / "fonts")
os.environ["NUMBA_CACHE_DIR"] = str(_cache / "kernel")
