"""Probes of where a study and its passphrase are kept."""

import sys
from contextlib import suppress
from pathlib import Path

from core import demo, survey
from core import study as studies

_INTERVIEWS = 12


def encrypted_study(folder: Path) -> str:
    """Restoring and rekeying replace an open file, which is where Windows differs most."""

    path, passphrase = folder / "खदान.minerisk", studies.propose_passphrase()
    with survey.create_study(path, studies.propose_passphrase(), simulated=True) as study:
        former_key = study.key
        survey.add_interviews(study, demo.simulate_interviews(study, _INTERVIEWS))
        studies.restore_backup(study, studies.back_up(study))
        studies.change_passphrase(study, passphrase)

    with suppress(studies.WrongPassphrase), studies.open_study(path, former_key):
        raise AssertionError("the former passphrase still opens the study")
    stored = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert demo.simulated_number(0)[:-1].encode() not in stored, "the study is not encrypted"
    with studies.open_study(path, passphrase) as study:
        assert len(survey.load_responses(study).frame) == _INTERVIEWS, "interviews were lost"
        cipher = study.value("PRAGMA cipher_version")
    return f"Made, backed up, restored, rekeyed and reopened a study (SQLCipher {cipher})."


def passphrase_store(_folder: Path) -> str:
    """Finds the store and leaves it alone. Only on Windows is there always one."""
    import keyring
    from keyring.backends import fail

    store = keyring.get_keyring()
    if isinstance(store, fail.Keyring):
        assert sys.platform != "win32", "Windows Credential Manager was not found"
        return "This computer cannot remember passphrases, so MineRisk asks each time."
    return f"Passphrases can be remembered ({store.name})."
