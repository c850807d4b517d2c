"""Uploaded files wait in the data folder, which the worker has to share, until they are imported."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError


def keep(chunks: Iterable[bytes]) -> str:
    """Returns the name of the copy."""
    path = path_of(token := secrets.token_hex(16))
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with path.open("wb") as file:
            file.writelines(chunks)
    except OSError as error:
        path.unlink(missing_ok=True)
        raise ValidationError(f"The file could not be kept in {path.parent}: {error.strerror}.") from error
    return token


def path_of(token: str) -> Path:
    return Path(settings.ARCHIVE_DATA_DIR, "uploads", token)


def waiting() -> list[Path]:
    return sorted(path_of("").glob("*"))
