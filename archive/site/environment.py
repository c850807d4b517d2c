"""Reads settings from the environment, and says which variable is wrong.

Not by django-environ, which reads a mistyped `ARCHIVE_REQUIRE_LOGIN` as off, and a password like `$ecret` as empty.
"""

import os
import secrets
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from marshmallow import ValidationError, fields, validate
from platformdirs import user_data_path

from archive.parsers.github_names import GITHUB_URL, SERVER

T = TypeVar("T")

_NO_PATH = r"\w+://[^/]+/*\Z"
_SQLITE_PRAGMAS = (
    "page_size=16384",  # For a new file. A row is about 1 kB, and small pages would leave an eighth unused.
    "journal_mode=WAL",  # With a write-ahead log, readers never wait for an import.
    "synchronous=NORMAL",
    "cache_size=-65536",
    "wal_autocheckpoint=10000",  # Pages. By default every batch of an import would wait for the disk.
    "journal_size_limit=16000000",
)


def text(name: str, default: str = "") -> str:
    """An empty variable is the same as none, since a file of settings lists those that it leaves alone."""
    return os.environ.get(name, "").strip() or default


def flag(name: str, default: bool = False) -> bool:
    return _parsed(name, fields.Boolean(), default, "1 or 0")


def number(name: str, default: int) -> int:
    return _parsed(name, fields.Integer(validate=validate.Range(min=0)), default, "a whole number")


def base_url() -> str:
    site = fields.Url(schemes={"http", "https"}, require_tld=False, validate=validate.Regexp(_NO_PATH))
    return _parsed("ARCHIVE_BASE_URL", site, "", "like https://archive.example.org").rstrip("/")


def github_url(name: str) -> str:
    server = fields.String(validate=validate.Regexp(rf"{SERVER}/?\Z"))
    return _parsed(name, server, GITHUB_URL, "like https://github.example.com").rstrip("/")


def senders(name: str) -> list[str]:
    listed = text(name).replace(",", " ").split()
    if wrong := next((one for one in listed if one.count("@") != 1 or one.endswith("@")), None):
        raise ImproperlyConfigured(f"{name} must list addresses, or domains as @example.org, not {wrong!r}.")
    return listed


def _parsed(name: str, field: fields.Field[T], default: T, expected: str) -> T:
    try:
        return field.deserialize(value.lower()) if (value := text(name)) else default
    except ValidationError as error:
        raise ImproperlyConfigured(f"{name} must be {expected}, not {value!r}.") from error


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
