"""keyring's real Windows backend, over a mock of Credential Manager."""

import keyring
import pytest
from keyring.backends import Windows

from core.study.remembered import forget, recall, remember
from tests.support import KEY, PASSPHRASE

ONE, OTHER = b"1" * 16, b"2" * 16


class CredentialManager(dict):
    CRED_TYPE_GENERIC, CRED_PERSIST_LOCAL_MACHINE, CRED_PERSIST_ENTERPRISE = 1, 2, 3
    failure = None

    class error(Exception):
        def __init__(self, winerror):
            self.winerror, self.funcname = winerror, "CredRead"

    def CredRead(self, Type, TargetName):
        if self.failure or TargetName not in self:
            raise self.error(self.failure or 1168)
        return self[TargetName]

    def CredWrite(self, entry, _flags):
        blob = entry["CredentialBlob"].encode("utf-16")
        self[entry["TargetName"]] = entry | {"CredentialBlob": blob}

    def CredDelete(self, Type, TargetName):
        del self[TargetName]

    def held(self):
        return sorted((e["CredentialBlob"].decode("utf-16"), e["Persist"]) for e in self.values())


@pytest.fixture
def vault(monkeypatch):
    vault = CredentialManager()
    monkeypatch.setattr(Windows, "win32cred", vault, raising=False)
    monkeypatch.setattr(Windows, "pywintypes", vault, raising=False)
    monkeypatch.setattr(keyring, "get_keyring", Windows.WinVaultKeyring)
    return vault


def test_only_the_present_passphrase_is_kept_and_only_on_this_computer(vault):
    for salt, passphrase in [(ONE, "old"), (OTHER, "other"), (ONE, "new")]:
        remember(salt, passphrase)
    assert (recall(ONE), vault.held()) == ("new", [("new", 2), ("other", 2)])
    forget(ONE)
    assert (recall(ONE), vault.held()) == (None, [("other", 2)])


def test_what_the_first_release_remembered_stops_roaming(vault):
    for passphrase in ("old", "new"):
        Windows.WinVaultKeyring().set_password("MineRisk", ONE.hex(), passphrase)
    assert vault.held() == [("new", 3), ("old", 3)]
    assert (recall(ONE), vault.held()) == ("new", [("new", 2)])


def test_a_store_that_cannot_be_read_remembers_nothing(vault):
    remember(ONE, "kept")
    vault.failure = 1312  # ERROR_NO_SUCH_LOGON_SESSION
    assert recall(ONE) is None


def test_the_command_that_changes_a_passphrase_forgets_the_old_one(vault, study, run):
    remember(KEY.salt, PASSPHRASE)
    study.close()
    run("passphrase", study.path, env={"MINERISK_NEW_PASSPHRASE": "another long one"})
    assert not vault
