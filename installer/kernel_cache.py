"""Lets the window and the command line share one compiled kernel."""

import hashlib
from pathlib import Path

from numba.core.caching import UserProvidedCacheLocator


class SharedLocator(UserProvidedCacheLocator):
    """Judges the cache by the kernel's source, which build.spec ships for the purpose.

    In a frozen app numba judges it by the running program, so each of our two would throw away
    what the other had compiled.
    """

    def get_source_stamp(self) -> bytes:
        sources = sorted(Path(self._py_file).parent.glob("*.py"))
        return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()
