"""Passphrases that the user chose to keep in this computer's keyring.

Backends raise their platform's own errors, which share no base class, so any error counts as the
keyring's.
"""

from contextlib import suppress

import keyring
from keyring.backend import KeyringBackend
from keyring.backends.Windows import WinVaultKeyring

from core.errors import MineRiskError
from core.i18n import Message

_SHARED_SERVICE = "MineRisk"
"""Where 1.0.0 kept every study's passphrase, in entries that roam on Windows."""


def remember(salt: bytes, passphrase: str) -> None:
    """Keep the passphrase of the file with this salt, wherever the file moves."""
    forget(salt)  # Windows' backend would keep the former one, under another name.
    try:
        _store().set_password(_service(salt), salt.hex(), passphrase)
    except Exception as error:
        raise MineRiskError(
            Message(
                "This computer has no safe place for passphrases, so MineRisk will ask each time."
            )
        ) from error


def recall(salt: bytes) -> str | None:
    """The passphrase, or None if there is none or the keyring cannot be read."""
    passphrase = None
    with suppress(Exception):
        store = _store()
        if passphrase := store.get_password(_service(salt), salt.hex()):
            return passphrase
        if passphrase := store.get_password(_SHARED_SERVICE, salt.hex()):
            remember(salt, passphrase)
    return passphrase


def forget(salt: bytes) -> None:
    for service in (_service(salt), _SHARED_SERVICE):
        with suppress(Exception):
            _store().delete_password(service, salt.hex())


def _service(salt: bytes) -> str:
    """One for each study, as Windows has one entry for a service."""
    return f"{_SHARED_SERVICE} {salt.hex()}"


def _store() -> KeyringBackend:
    store = keyring.get_keyring()
    for backend in getattr(store, "backends", [store]):  # Several are chained, if installed.
        if isinstance(backend, WinVaultKeyring):
            backend.persist = "local machine"  # By default an entry follows the user's account.
    return store
