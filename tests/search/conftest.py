import uuid

import pytest

from search.engines.registry import open_engine


@pytest.fixture(params=["whoosh", "tantivy", "opensearch"])
def engine(request, tmp_path):
    name = request.getfixturevalue("opensearch_url") if request.param == "opensearch" else request.param
    opened = open_engine(name, tmp_path, f"test-{uuid.uuid4().hex}-1")
    opened.create()
    yield opened
    opened.destroy()
