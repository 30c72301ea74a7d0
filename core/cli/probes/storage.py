"""Probes of where a study and its passphrase are kept."""

import sys
from contextlib import suppress
from pathlib import Path

from core.cli.probes.expecting import WrongResult, expect

_INTERVIEWS = 12


def encrypted_study(folder: Path) -> str:
    """Restoring and rekeying replace an open file, which is where Windows differs most."""
    from core.demo import simulate_interviews, simulated_number
    from core.study import (
        WrongPassphrase,
        back_up,
        change_passphrase,
        open_study,
        propose_passphrase,
        restore_backup,
    )
    from core.survey import add_interviews, create_study, load_responses

    path, passphrase = folder / "खदान.minerisk", propose_passphrase()
    with create_study(path, propose_passphrase(), simulated=True) as study:
        former_key = study.key
        add_interviews(study, simulate_interviews(study, _INTERVIEWS))
        restore_backup(study, back_up(study))
        change_passphrase(study, passphrase)

    with suppress(WrongPassphrase), open_study(path, former_key):
        raise WrongResult("the former passphrase still opens the study")
    stored = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    expect(simulated_number(0)[:-1].encode() not in stored, "the study is not encrypted")
    with open_study(path, passphrase) as study:
        expect(len(load_responses(study).frame) == _INTERVIEWS, "interviews were lost")
        cipher = study.value("PRAGMA cipher_version")
    return f"Made, backed up, restored, rekeyed and reopened a study (SQLCipher {cipher})."


def passphrase_store(_folder: Path) -> str:
    """Finds the store and leaves it alone. Only on Windows is there always one."""
    import keyring
    from keyring.backends import fail

    store = keyring.get_keyring()
    if isinstance(store, fail.Keyring):
        expect(sys.platform != "win32", "Windows Credential Manager was not found")
        return "This computer cannot remember passphrases, so MineRisk asks each time."
    return f"Passphrases can be remembered ({store.name})."
