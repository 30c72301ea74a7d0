"""What Windows shows under a program's Properties, and as its name in the Task Manager."""

from packaging.version import Version
from PyInstaller.utils.win32 import versioninfo as windows

from core import __version__

_ENGLISH, _UNICODE = 0x0409, 0x04B0


def version_resource(name: str, description: str) -> windows.VSVersionInfo:
    numbers = (*Version(__version__).release, 0)
    texts = {
        "ProductName": "MineRisk",
        "ProductVersion": __version__,
        "FileDescription": description,
        "FileVersion": __version__,
        "InternalName": name,
        "OriginalFilename": f"{name}.exe",
    }
    table = windows.StringTable(
        f"{_ENGLISH:04X}{_UNICODE:04X}", [windows.StringStruct(*text) for text in texts.items()]
    )
    return windows.VSVersionInfo(
        windows.FixedFileInfo(filevers=numbers, prodvers=numbers),
        [
            windows.StringFileInfo([table]),
            windows.VarFileInfo([windows.VarStruct("Translation", [_ENGLISH, _UNICODE])]),
        ],
    )
