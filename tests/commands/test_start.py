"""Loading code is most of what a short command does, so each loads only what it needs."""

import pytest

from tests.helpers import PULL

SLOW = {"archive.operations.importer", "archive.parsers.parse", "bs4", "chardet", "httpx", "jinja2", "lizard"}


@pytest.mark.sqlite_is_enough
def test_search_show_and_why_load_neither_the_importer_nor_the_site(install):
    archive = install()
    archive.run("import_mail", "-", input=PULL.tell("2024-01-01", "mira", "opened", "Add jitter"))
    archive.environment["PYTHONPROFILEIMPORTTIME"] = "1"

    def loaded_by(*arguments, expect=0):
        log = archive.run(*arguments, expect=expect, cwd=archive.folder).err
        return {line.rpartition("|")[2].strip() for line in log.splitlines()}

    assert loaded_by("search", "jitter") & {*SLOW, "pydantic", "search.pipeline"} == {"search.pipeline"}
    assert not loaded_by("show", f"#{PULL.number}") & {*SLOW, "pydantic", "search.pipeline"}
    assert not loaded_by("why", "retry.py:1", expect=2) & {*SLOW, "search.pipeline"}
