"""Turns search by meaning on and off, and makes the vectors that are missing."""

import logging
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import Error as DatabaseError
from django.db import close_old_connections

from archive.db.locks import writing
from archive.indexing import embedding, meaning
from archive.models import Embedding, MeaningState, PendingEmbedding
from archive.operations.reporting import SILENT, Reporter
from search.errors import UnavailableError

if TYPE_CHECKING:
    from search.meaning.model import Model

logger = logging.getLogger(__name__)

_POLL_SECONDS, _SECONDS_AFTER_A_FAILURE = 5, 600
_NICENESS = 10


def turn_on(reporter: Reporter = SILENT) -> int:
    """Downloads the model if need be, and embeds all that lacks a vector. Returns how many vectors there are.

    Searches use each vector as soon as it is made, and a run that is stopped goes on where it was.
    """
    name = meaning.wanted_model(meaning.state())
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    try:
        model = meaning.load_model(name, download=True)
    except UnavailableError as error:
        raise UnavailableError(f"Search by meaning cannot be turned on. {error}") from error
    with writing():
        if not MeaningState.objects.filter(digest=model.digest).update(model=name):
            turn_off()
            MeaningState.objects.create(model=name, digest=model.digest)
    embedding.list_what_lacks_a_vector()
    _embed_all(model, reporter)
    return Embedding.objects.count()


def turn_off() -> None:
    """Deletes the vectors."""
    with writing():
        for model in (MeaningState, Embedding, PendingEmbedding):
            model.objects.all().delete()


def keep_embedding() -> None:
    """Runs beside the site for ever. It fetches the model to this machine, and embeds what imports bring."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    fetched = None
    while True:
        pause = _POLL_SECONDS
        try:
            current = meaning.state()
            if current and (fetched != current.digest or PendingEmbedding.objects.exists()):
                _embed_all(
                    meaning.check(meaning.load_model(meaning.wanted_model(current), download=True), current.digest)
                )
                fetched = current.digest
        except (UnavailableError, DatabaseError) as error:
            logger.warning("New items are not being embedded. %s", error)
            pause = _SECONDS_AFTER_A_FAILURE
        close_old_connections()
        time.sleep(pause)


def _embed_all(model: "Model", reporter: Reporter = SILENT) -> None:
    with reporter.progress("Embedding", PendingEmbedding.objects.count()) as advance:
        while done := embedding.embed_some(model):
            advance(done)
