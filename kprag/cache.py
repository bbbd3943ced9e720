"""Results that are slow or costly to compute again, kept on disk."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from kprag.errors import OutputError


def cache_folder() -> Path:
    return Path(os.environ.get("KPRAG_CACHE") or platformdirs.user_cache_dir("kprag"))


class Cache:
    """Bytes by key, safe across threads, processes and kills. Only a digest of a key is stored."""

    def __init__(self, name: str) -> None:
        self.path = cache_folder() / f"{name}.sqlite"
        self._lock = threading.Lock()
        with self._access():
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._db = sqlite3.connect(
                self.path, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._db.execute("PRAGMA synchronous=NORMAL")
            self._db.execute(
                "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)"
            )

    def get(self, key: str) -> bytes | None:
        with self._access():
            query = self._db.execute("SELECT value FROM entries WHERE key = ?", [_digest(key)])
            rows = query.fetchall()
        return rows[0][0] if rows else None

    def update(self, entries: dict[str, bytes]) -> None:
        rows = [(_digest(key), value) for key, value in entries.items()]
        with self._access(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise OutputError(
                f"Cannot use the cache {self.path} ({error}). "
                "Delete it, or set KPRAG_CACHE to a writable folder."
            ) from error


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="surrogatepass")).digest()
