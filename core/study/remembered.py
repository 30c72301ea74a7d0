"""Passphrases that the user chose to keep in this computer's keyring."""

from contextlib import suppress

import keyring
from keyring.errors import KeyringError

from core.errors import MineRiskError

_SERVICE = "MineRisk"


def remember(salt: bytes, passphrase: str) -> None:
    """Keep the passphrase of the file with this salt, wherever the file moves."""
    try:
        keyring.set_password(_SERVICE, salt.hex(), passphrase)
    except KeyringError as error:
        raise MineRiskError(
            "This computer has no safe place for passphrases, so MineRisk will ask each time."
        ) from error


def recall(salt: bytes) -> str | None:
    with suppress(KeyringError):
        return keyring.get_password(_SERVICE, salt.hex())
    return None


def forget(salt: bytes) -> None:
    with suppress(KeyringError):
        keyring.delete_password(_SERVICE, salt.hex())
