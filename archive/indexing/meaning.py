"""Whether search by meaning is on, and the model and vectors that this process has loaded for it."""

import logging
import threading
import time
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from django.conf import settings

from archive.models import MeaningState
from archive.models.compiled import compiled
from search.errors import UnavailableError
from search.meaning.base import Meaning, Near

if TYPE_CHECKING:
    from archive.indexing.vectors import StoredVectors
    from search.meaning.model import Model

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

logger = logging.getLogger(__name__)
_loading = threading.Lock()
_states = compiled(MeaningState.objects.all)


def state() -> MeaningState | None:
    return next(iter(_states()), None)


@cache
def is_installed() -> bool:
    return all(map(find_spec, ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")))


def wanted_model(current: MeaningState | None) -> str:
    return str(settings.ARCHIVE_MODEL or (current.model if current else DEFAULT_MODEL))


def load_model(name: str, download: bool = False) -> "Model":
    """Raises `UnavailableError`."""
    if not is_installed():
        raise UnavailableError("It needs the product's [meaning] extra, which is not installed.")
    from search.meaning.model import Model

    return Model(name, download)


def check(model: "Model", digest: str) -> "Model":
    if model.digest != digest:
        raise UnavailableError("The vectors were made by another model. Run: gitbox-archive reindex --meaning")
    return model


def for_search() -> Meaning | None:
    """None if it is off. Raises `UnavailableError` if it is on and cannot be used."""
    if not (current := state()):
        return None
    with _loading:
        model = _model_or_error(wanted_model(current), current.digest, retry=int(time.monotonic() // 60))
    if isinstance(model, str):
        _log_once(model)
        raise UnavailableError(model)
    from archive.indexing.vectors import TextsAndVectors

    return TextsAndVectors(model, _vectors(current.pk, current.digest))


def nearest_to(key: int, limit: int) -> list[Near]:
    """This needs no model. Empty if search by meaning is off."""
    current = state() if is_installed() else None
    if current is None:
        return []
    return _vectors(current.pk, current.digest).nearest_to(key, limit)


@lru_cache(maxsize=1)
def _model_or_error(name: str, digest: str, retry: int) -> "Model | str":
    """A failure is remembered until `retry` changes, since the model may be downloaded meanwhile."""
    try:
        return _model(name, digest)
    except UnavailableError as error:
        return str(error)


@lru_cache(maxsize=1)
def _model(name: str, digest: str) -> "Model":
    return check(load_model(name), digest)


@lru_cache(maxsize=1)
def _vectors(state_id: int, digest: str) -> "StoredVectors":
    from archive.indexing.vectors import StoredVectors

    return StoredVectors()


@cache
def _log_once(problem: str) -> None:
    logger.warning("Search by meaning is unavailable, so searches go by words. %s", problem)
