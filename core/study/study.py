"""An open study: transactions, settings, the log, and word of what changed."""

from __future__ import annotations

import getpass
import hmac
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from enum import StrEnum, auto
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar

from core.errors import MineRiskError
from core.study.connection import (
    PAGE_BYTES,
    READING_CACHE,
    WRITING_CACHE,
    Connection,
    Row,
    connect,
    verify,
)
from core.study.errors import DamagedStudy, explained
from core.study.keys import Key
from core.study.migrations import migrate, needs_migration

A = TypeVar("A")
T = TypeVar("T")

_OFFICE_ONLY = "This is a laptop's study. That is done in the office's study."


class Role(StrEnum):
    """What a file is for. There are no accounts: the role follows from the file."""

    OFFICE = auto()
    LAPTOP = auto()
    PACK = auto()


class Topic(StrEnum):
    """What a transaction says that it changes, so that views and caches can follow."""

    SETTINGS = auto()
    FORM = auto()
    DRAFTS = auto()
    INTERVIEWS = auto()
    FIELDWORK = auto()
    VISITS = auto()
    """One refusal or absence, which leaves the roster and the sample as they were."""
    RISK = auto()
    INCIDENTS = auto()
    ALERTS = auto()
    """Narratives were read for alerts, which changes no incident."""
    INJURY_MODEL = auto()
    ACTIONS = auto()


Parameters = Sequence[object] | Mapping[str, object]
Listener = Callable[[frozenset[Topic]], None]


def now() -> str:
    """This computer's time, for people to read. No decision may rest on it."""
    return datetime.now().isoformat(sep=" ", timespec="seconds")


class Study:
    """One open file. Any thread may use it; they take turns.

    Get one from `core.study.lifecycle`.
    """

    def __init__(self, path: Path, key: Key, connection: Connection) -> None:
        self.path = path
        self.key = key
        self.operator = _login_name()
        """Who the log and corrections name."""
        self.opening: str | None = None
        """Names this opening of a working study in `openings`. Copies and packs have none."""
        self.upgraded = ""
        """What to tell its user if opening it brought it to the present format."""
        self.notice = ""
        """What opening the study found that its user must be told."""
        self.before_closing: Callable[[Study], None] | None = None
        self._connection = connection
        self._lock = threading.RLock()
        self._listeners: list[Listener] = []
        self._changed: set[Topic] = set()
        self._writing = False
        self._after_commit: list[Callable[[Study], None]] = []
        self._versions: Counter[Topic] = Counter()
        self._cache: dict[object, tuple[list[int], Any]] = {}
        # Copying this for each row is quicker than setting the key up again.
        self._keyed_hash = lru_cache(1)(lambda key: hmac.new(bytes.fromhex(key), None, "sha256"))
        self._settings = self._read_settings()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock, closing(self._connection):
            last_step, self.before_closing = self.before_closing, None
            self._cache.clear()
            if last_step:
                last_step(self)

    # What the file is. These never wait for the disk or for another thread.

    @property
    def id(self) -> str:
        """Shared by the office's file, its packs and its laptops."""
        return str(self.setting("id"))

    @property
    def name(self) -> str:
        return str(self.setting("name"))

    @property
    def role(self) -> Role:
        return Role(self.setting("role"))

    @property
    def at_office(self) -> bool:
        return self.role is Role.OFFICE

    def require_office(self, refusal: str = _OFFICE_ONLY) -> None:
        if not self.at_office:
            raise MineRiskError(refusal)

    @property
    def station(self) -> str:
        """The laptop's name, or "Office"."""
        return str(self.setting("station"))

    @property
    def simulated(self) -> bool:
        return bool(self.setting("simulated", False))

    @property
    def generation(self) -> int:
        """How many transactions the file has seen: its age, on a clock that cannot be reset."""
        return int(self.setting("generation", 0))

    def setting(self, name: str, default: Any = None) -> Any:
        return self._settings.get(name, default)

    def digest(self, text: str) -> bytes:
        """A keyed hash that all files of this study agree on and nobody else can compute."""
        keyed = self._keyed_hash(self._settings["secret"]).copy()
        keyed.update(text.encode())
        return keyed.digest()

    # Reading

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """The connection, with no other thread's write between the statements of the block."""
        with self._lock, explained(self.path):
            yield self._connection

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self.reading() as connection:
            return list(connection.execute(sql, parameters))

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        """The first row of the result, if there is one."""
        return next(iter(self.rows(sql, parameters)), None)

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first cell of the result, or None if there is no row."""
        return next(iter(self.column(sql, parameters)), None)

    def cached(self, load: Callable[[Study], T], *topics: Topic) -> T:
        """`load(self)`, kept until one of `topics` changes. Callers must not alter the result."""
        return self._kept(load, lambda: load(self), topics)

    def cached_for(self, load: Callable[[Study, A], T], argument: A, *topics: Topic) -> T:
        """The same for `load(self, argument)`, such as a round's name."""
        return self._kept((load, argument), lambda: load(self, argument), topics)

    def _kept(self, key: object, load: Callable[[], T], topics: Sequence[Topic]) -> T:
        with self._lock:
            if self._changed.intersection(topics):
                return load()  # What the open transaction wrote may yet roll back.
            versions = [self._versions[topic] for topic in topics]
            if key in self._cache and self._cache[key][0] == versions:
                return self._cache[key][1]
        result = load()  # Outside the lock, so that a keyed answer need not wait for it.
        self._cache[key] = versions, result
        return result

    def stale(self, load: Callable[[Study], T]) -> T | None:
        """What `cached` last returned for `load`, from which to reuse the unchanged parts."""
        return self._cache.get(load, (None, None))[1]

    # Writing

    @contextmanager
    def transaction(self, *topics: Topic) -> Iterator[Connection]:
        """All of the block reaches the disk, or none. An inner one joins the outer one."""
        with self.reading() as connection:
            self.touch(*topics)
            if self._writing:
                yield connection
                return
            try:
                self._writing = True
                connection.execute(f"PRAGMA cache_size = {WRITING_CACHE}")
                connection.execute("BEGIN")
                yield connection
                self._store_setting("generation", self.generation + 1)
                if self.opening:
                    connection.execute(
                        "INSERT OR REPLACE INTO openings VALUES (?, ?, ?)",
                        (self.opening, self.generation, str(self.path)),
                    )
                connection.execute("COMMIT")
            except BaseException:
                connection.rollback()
                self._settings = self._read_settings()
                raise
            finally:
                self._writing = False
                connection.execute(f"PRAGMA cache_size = {READING_CACHE}")
                changed, self._changed = self._changed, set()
                follow_ups, self._after_commit = self._after_commit, []
            self._versions.update(changed)
        self._announce(changed)
        for follow_up in follow_ups:
            follow_up(self)

    def touch(self, *topics: Topic) -> None:
        """Add to what the open transaction changes, when that shows only along the way."""
        self._changed.update(topics)

    def after_commit(self, follow_up: Callable[[Study], None]) -> None:
        """Run `follow_up` once, if and when the open transaction commits."""
        if follow_up not in self._after_commit:
            self._after_commit.append(follow_up)

    def set_setting(self, name: str, value: Any, topic: Topic = Topic.SETTINGS) -> None:
        """Store a small JSON-able value."""
        with self.transaction(topic):
            self._store_setting(name, value)

    def log(self, action: str, detail: str = "") -> None:
        """Note who did what. The log outlives withdrawals: no answers or employee numbers."""
        with self.transaction() as connection:
            connection.execute(
                "INSERT INTO log (at, who, action, detail) VALUES (?, ?, ?, ?)",
                (now(), self.operator, action, detail),
            )

    def log_entries(self) -> list[tuple[str, str, str, str]]:
        """When, who, action and detail, newest first."""
        return list(map(tuple, self.rows("SELECT * FROM log ORDER BY rowid DESC")))

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Call `listener` after each commit, on the writer's thread. Returns the way to stop."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let go of the file while the block replaces it, which Windows needs; then reopen it."""
        with self._lock:
            self._connection.close()
            try:
                yield
            finally:
                self._connection = connect(self.path, self.key)
                self._settings = self._read_settings()
                self._versions.update(Topic)
        self._announce(Topic)

    def _announce(self, topics: Iterable[Topic]) -> None:
        if changed := frozenset(topics):
            for listener in list(self._listeners):
                listener(changed)

    def _read_settings(self) -> dict[str, Any]:
        stored = self.rows("SELECT name, value FROM settings")
        return {name: json.loads(value) for name, value in stored}

    def _store_setting(self, name: str, value: Any) -> None:
        text = json.dumps(value)
        self._connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, text))
        self._settings[name] = json.loads(text)


def open_file(
    path: Path, key: Key, before_migration: Callable[[Connection], object] = lambda _: None
) -> Study:
    """Open and verify a study, backup, pack or return, and bring it to the current format.

    This writes to the file, so open a scratch copy of one that belongs to somebody else.
    """
    if path.stat().st_size < PAGE_BYTES:
        raise DamagedStudy(path)
    connection = connect(path, key)
    try:
        outdated = needs_migration(connection, path)
        verify(connection, path)
        if outdated:
            before_migration(connection)
            migrate(connection, path)
        return Study(path, key, connection)
    except BaseException:
        connection.close()
        raise


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # Which one depends on the system and the Python.
        return ""
