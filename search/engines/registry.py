"""Opens an engine by its name. Each is loaded only when it is used."""

from pathlib import Path

from search.engines.base import Engine, public_name
from search.errors import UnavailableError

__all__ = ["CHOICES", "LOCAL_ENGINES", "is_engine", "open_engine", "public_name"]

LOCAL_ENGINES = ("whoosh", "tantivy")
CHOICES = "whoosh, tantivy or the URL of an OpenSearch cluster"


def is_engine(name: str) -> bool:
    return name in LOCAL_ENGINES or name.startswith(("http://", "https://"))


def open_engine(name: str, folder: Path, index: str, **access: str) -> Engine:
    """The index called `index`, which a local engine keeps in `folder`. It need not exist yet.

    `index` is `ARCHIVE-BUILD`, and `access` holds a cluster's `user`, `password` and `ca_file`.
    """
    if name == "whoosh":
        from search.engines.whoosh.engine import WhooshEngine

        return WhooshEngine(folder / index)
    if name == "tantivy":
        from search.engines.tantivy import TantivyEngine

        return TantivyEngine(folder / index)
    try:
        from search.engines.opensearch import Cluster, OpenSearchEngine
    except ImportError as error:
        raise UnavailableError("Search is unavailable: install the product with its [opensearch] extra.") from error
    return OpenSearchEngine(Cluster(name, **access), index)
