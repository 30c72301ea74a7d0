# PyInstaller's recipe for dist/MineRisk: two programs that share one folder of libraries.
# installer/build.py runs it; see docs/installer.md.

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

ROOT = Path(SPECPATH)
sys.path.insert(0, str(ROOT))

from installer.notices import notices

WINDOWS = sys.platform == "win32"

# Modules that libraries would use if they found them, and that the app has no use for.
UNUSED_MODULES = [
    *("tkinter", "sqlite3", "setuptools", "pip", "pytest", "IPython", "pydoc_data"),
    *("PySide6.QtNetwork", "PySide6.QtOpenGL", "PIL._avif", "PIL._webp", "PIL.ImageQt"),
    *("numba.tests", "gensim.test", "narwhals.testing"),
]
UNUSED_FILES = re.compile(
    r"""
    # Windows 10 has its own, and a build under Wine would pick up Wine's stand-ins.
      (^|/) (api-ms-win-.* | ucrtbase | icu(uc|dt)\d* | mscms | bcryptprimitives) \.dll$
    # Qt's on-screen keyboard, PDF reader, touch protocol and 3D rendering, and what they pull in.
    | (^|/) (opengl32sw | qdirect2d | Qt6(Network|OpenGL|Pdf|Qml|Quick|VirtualKeyboard).*) \.dll$
    | /plugins/ (generic/.* | .*virtualkeyboard.* | imageformats/(lib)?q(pdf|tiff|webp|tga|icns).*)
    | ^PySide6/ (Qt/)? translations/
    | ^babel/locale-data/ (?! (root|en)\.dat$ )  # Reading our catalogues needs only these two.
    | ^models/narratives/  # Only building the models needs them.
    | /mpl-data/ (sample_data | images) /
    | /tbbpool  # numba's link to a thread library that is not installed.
    """,
    re.VERBOSE | re.IGNORECASE,
)


def data_files(folder, destination):
    return [
        (file, Path(destination, file.parent.relative_to(ROOT / folder)))
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and file.suffix not in (".py", ".pyc")
    ]


def needed(files):
    return [file for file in files if not UNUSED_FILES.search(Path(file[0]).as_posix())]


app = Analysis(
    [ROOT / "installer/run_window.py", ROOT / "installer/run_cli.py"],
    pathex=[ROOT],
    datas=[
        *(
            file
            for name in ("core", "gui", "resources", "models")
            for file in data_files(name, name)
        ),
        *data_files("docs", "resources/docs"),
    ],
    # Imported by name, or from compiled code, where PyInstaller cannot see it.
    hiddenimports=[
        *collect_submodules("core"),
        *collect_submodules("gui"),
        "narwhals.stable.v2",
        *collect_submodules("pyreadstat"),
    ],
    excludes=UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    runtime_hooks=[str(ROOT / "installer/runtime_hook.py")],
    module_collection_mode={
        "core.risk.forest": "py",  # numba caches only what has a source file.
        # Outside the programs, so that users can replace them, as the LGPL requires.
        "gensim": "pyc",
        "fpdf": "pyc",
    },
)
binaries, datas = needed(app.binaries), needed(app.datas)
modules = PYZ(app.pure)


def program(name, description, left_out, console):
    # The first of these hooks would swap our font cache for a temporary one. The second only
    # slows the start, as the app works in threads.
    left_out = {*left_out, "pyi_rth_mplconfig", "pyi_rth_multiprocessing"}
    looks = {}
    if WINDOWS:
        from installer.version_resource import version_resource

        looks["icon"] = str(ROOT / "resources/icons/minerisk.ico")
        looks["version"] = version_resource(name, description)
    return EXE(
        modules,
        [entry for entry in app.scripts if entry[0] not in left_out],
        name=name,
        console=console,
        exclude_binaries=True,
        contents_directory="MineRisk-runtime",
        upx=False,  # Virus scanners distrust packed programs.
        **looks,
    )


folder = COLLECT(
    program("MineRisk", "MineRisk", ["run_cli"], console=False),
    # Without Qt's hook it starts sooner, and `check` can still say so if Qt fails to load.
    program("minerisk-cli", "MineRisk commands", ["run_window", "pyi_rth_pyside6"], console=True),
    binaries,
    datas,
    name="MineRisk",
    upx=False,
)

top_level = {Path(name).parts[0].split(".")[0] for name, _, _ in [*app.pure, *binaries, *datas]}
licences = notices({"PyInstaller", *top_level}, [Path(source) for _, source, _ in binaries])
Path(folder.name, "Licences.txt").write_text(licences, encoding="utf-8")
