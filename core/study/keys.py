"""Passphrases, and the keys that SQLCipher derives from them."""

from __future__ import annotations

import hashlib
import secrets
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from core.errors import MineRiskError
from core.i18n import Message

SALT_BYTES = 16
SHORTEST_PASSPHRASE = 8
READABLE = "23456789abcdefghjkmnpqrstuvwxyz"
"""Letters and digits that are not mistaken for each other on paper."""

_ROUNDS = 256_000  # SQLCipher 4's default, so its own tools open a study with the passphrase.


@dataclass(frozen=True)
class Key:
    """A file's raw key. Opening with it skips the deliberately slow derivation."""

    raw: bytes = field(repr=False)
    salt: bytes

    @classmethod
    def derive(cls, passphrase: str, salt: bytes) -> Key:
        # Hindi keyboards compose the same letter in different ways.
        text = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
        return cls(hashlib.pbkdf2_hmac("sha512", text, salt, _ROUNDS, 32), salt)

    @classmethod
    def new(cls, passphrase: str, salt: bytes | None = None) -> Key:
        """The key for a passphrase that the user has just chosen."""
        if len(passphrase.strip()) < SHORTEST_PASSPHRASE:
            raise MineRiskError(
                Message(
                    "A passphrase needs at least {count} characters.", count=SHORTEST_PASSPHRASE
                )
            )
        return cls.derive(passphrase, salt or secrets.token_bytes(SALT_BYTES))

    @classmethod
    def from_hex(cls, text: str) -> Key:
        data = bytes.fromhex(text)
        return cls(data[:-SALT_BYTES], data[-SALT_BYTES:])

    def hex(self) -> str:
        return (self.raw + self.salt).hex()

    @property
    def literal(self) -> str:
        """The key as `PRAGMA key` takes it; pragmas accept no bound parameters."""
        return f"\"x'{self.hex()}'\""


def read_salt(path: Path) -> bytes:
    """The first bytes of a file, which its copies, backups and returns all share."""
    try:
        with path.open("rb") as file:
            return file.read(SALT_BYTES)
    except FileNotFoundError:
        raise MineRiskError(Message("There is no file at {path}.", path=path)) from None
    except OSError as error:
        raise MineRiskError(
            Message(
                "{name} could not be read: {cause}.", name=path.name or path, cause=error.strerror
            )
        ) from error


def propose_passphrase() -> str:
    """Four groups of four characters: 79 bits, and easy to read out over a phone."""
    return "-".join("".join(secrets.choice(READABLE) for _ in range(4)) for _ in range(4))


def as_proposed(typed: str) -> str:
    """A proposed passphrase that was heard and typed with capitals, spaces or no dashes."""
    symbols = "".join(typed.lower().replace("-", " ").split())
    if len(symbols) != 16 or not set(symbols) <= set(READABLE):
        return typed
    return "-".join(symbols[at : at + 4] for at in range(0, 16, 4))
