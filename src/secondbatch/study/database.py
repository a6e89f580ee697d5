"""The one SQLite file that holds a learner's data."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from secondbatch.core.errors import UserError

FORMAT_VERSION = 1
_APPLICATION_ID = 0x32424154  # "2BAT"
_SECONDS_TO_WAIT = 20

_TABLES = (
    # An attempt carries its item's kind and concepts, so that it outlives the item.
    """CREATE TABLE attempts (
        id TEXT PRIMARY KEY, at TEXT NOT NULL, item_id TEXT NOT NULL, kind TEXT NOT NULL, concepts TEXT NOT NULL,
        answer TEXT NOT NULL, passed INTEGER NOT NULL, seconds REAL, verdict TEXT NOT NULL, context TEXT NOT NULL
    )""",
    "CREATE INDEX attempts_by_item ON attempts (item_id, passed)",
    "CREATE INDEX attempts_by_time ON attempts (at)",
    "CREATE TABLE replies (attempt_id TEXT PRIMARY KEY REFERENCES attempts, at TEXT NOT NULL, text TEXT NOT NULL)",
    # A hint, a look at the solution, a measurement or a diagnosis, and how many passes its item had by then.
    """CREATE TABLE help (
        id TEXT PRIMARY KEY, at TEXT NOT NULL, item_id TEXT NOT NULL, passes INTEGER NOT NULL,
        kind TEXT NOT NULL, detail TEXT NOT NULL
    )""",
    "CREATE INDEX help_by_item ON help (item_id, passes)",
    *(
        f"""CREATE TRIGGER no_{action}_of_{table} BEFORE {action} ON {table}
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"""
        for table in ("attempts", "replies", "help")
        for action in ("update", "delete")
    ),
    "CREATE TABLE drafts (item_id TEXT PRIMARY KEY, text TEXT NOT NULL, seconds REAL NOT NULL, at TEXT NOT NULL)",
    "CREATE TABLE showings (item_id TEXT PRIMARY KEY, seed INTEGER NOT NULL)",
    """CREATE TABLE exams (
        id TEXT PRIMARY KEY, started_at TEXT NOT NULL, ends_at TEXT NOT NULL, finished_at TEXT, questions TEXT NOT NULL
    )""",
    "CREATE TABLE packs (folder TEXT PRIMARY KEY, loaded INTEGER NOT NULL)",
)


def data_folder() -> Path:
    override = os.environ.get("SECONDBATCH_HOME", "").strip()
    return Path(override).expanduser().absolute() if override else platformdirs.user_data_path("secondbatch", False)


class Database:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "secondbatch.sqlite3"
        self._lock = threading.RLock()
        with self._clear_errors():
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._connection = sqlite3.connect(
                self.file, _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
            )
            self.close = weakref.finalize(self, self._connection.close)
            self._connection.row_factory = sqlite3.Row
            if self._is_empty():
                self._create()
            self._connection.execute("PRAGMA synchronous = FULL")  # a verdict that was shown survives a power cut

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, self._clear_errors():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._clear_errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def _is_empty(self) -> bool:
        """Refuses, before anything is written, a file that this version must not touch."""
        application, version, tables = self.rows(
            """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
            FROM pragma_application_id, pragma_user_version"""
        )[0]
        if tables and application != _APPLICATION_ID:
            raise UserError(f"{self.file} is not a secondbatch database. It was left as it is.")
        if version > FORMAT_VERSION:
            raise UserError(
                f"{self.file} was written by a newer secondbatch (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). It was left as it is. Upgrade secondbatch to open it."
            )
        return not tables

    def _create(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_WAIT
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:  # SQLite does not wait its turn for this statement
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
        with self.transaction():
            if self._is_empty():  # another process may have got here first
                for statement in _TABLES:
                    self._connection.execute(statement)
                self._connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self._connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.Error, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise UserError(
                f"Your data in {self.file} cannot be used: {cause}. Nothing was overwritten. "
                "SECONDBATCH_HOME chooses another folder."
            ) from error
