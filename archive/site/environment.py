"""Reads settings from the environment, and says which variable is wrong."""

import os
import secrets
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

_SQLITE_PRAGMAS = (
    "journal_mode=WAL",  # With a write-ahead log, readers never wait for an import.
    "synchronous=NORMAL",
    "cache_size=-65536",
    "wal_autocheckpoint=25000",  # Pages. By default every batch of an import would wait for the disk.
    "journal_size_limit=16000000",
)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def flag(name: str, default: bool = False) -> bool:
    value = text(name, str(default)).lower()
    if value not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ImproperlyConfigured(f"{name} must be 1 or 0, not {value!r}.")
    return value in ("1", "true", "yes", "on")


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdigit()):
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def base_url() -> str:
    value = text("ARCHIVE_BASE_URL").rstrip("/")
    try:
        parts = urlsplit(value)
        valid = parts.scheme in ("http", "https") and parts.hostname and not parts.path and parts.port != 0
    except ValueError:
        valid = False
    if value and not valid:
        raise ImproperlyConfigured(f"ARCHIVE_BASE_URL must look like https://archive.example.org, not {value!r}.")
    return value


def data_dir() -> Path:
    folder = Path(text("ARCHIVE_DATA_DIR") or user_data_path("gitbox-archive", appauthor=False)).expanduser()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"ARCHIVE_DATA_DIR: cannot use {folder}: {error.strerror}.") from error
    return folder.resolve()


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    try:
        if not path.exists() or not path.stat().st_size:
            # Several processes may start at once; a rename means none reads half a key.
            with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
                file.write(secrets.token_urlsafe(50))
            Path(file.name).replace(path)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"ARCHIVE_DATA_DIR: cannot keep {path}: {error.strerror}.") from error


def database(folder: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    config: dict[str, Any]
    try:
        config = dict(dj_database_url.parse(url)) if url else {"ENGINE": "django.db.backends.sqlite3"}
    except ValueError:
        config = {}
    if config.get("ENGINE") == "django.db.backends.postgresql":
        options = config.get("OPTIONS") or {}
        config["OPTIONS"] = {"connect_timeout": 10, **options}
    elif config.get("ENGINE") == "django.db.backends.sqlite3":
        config.setdefault("NAME", str(folder / "archive.sqlite3"))
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": ";".join(f"PRAGMA {pragma}" for pragma in _SQLITE_PRAGMAS),
        }
    else:
        # The URL is left out of the message, since it may hold a password.
        raise ImproperlyConfigured("DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME.")
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
