"""Fuzzes a parser with atheris, which has to be installed. It stops at the first fault or slow input.

python -m benchmarks.fuzz mail|page|query|jira-mail|jira-export|jira-markup [SECONDS]
"""

import pkgutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import astuple
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["archive", "search", "email", "jira2markdown"]):
    from archive import parsers
    from archive.fold.copies import copy_of
    from archive.originals import Hints, Original
    from archive.parsers.parse import PARSER_FAULT, parse
    from archive.rendering.budget import Budget
    from archive.sources import content
    from archive.text import jira_markup
    from archive.text.display import shown
    from search import planner, syntax
    from search.errors import QueryError
    from search.highlight import Highlighter

    # Many are loaded only when an input needs them, which is too late to be instrumented.
    for module in pkgutil.walk_packages(parsers.__path__, "archive.parsers."):
        import_module(module.name)

_CORPUS = Path(__file__).resolve().parent.parent / "tests" / "corpus"
_SEEDS = Path(__file__).resolve().parent / "seeds"
_QUERIES = (
    b'a "b c" (d* OR -e.f) NOT g_h',
    b"repo:a/b is:pr in:title sort:newest path:*.py created:2019-03..2020",
)


def _check_is_storable(value: object) -> None:
    """A database would refuse a NUL, or half a surrogate pair."""
    if isinstance(value, str) and b"\0" in value.encode():
        raise AssertionError(f"NUL in {value!r}")
    if isinstance(value, tuple | list | dict):
        for part in value.items() if isinstance(value, dict) else value:
            _check_is_storable(part)


def _original(data: bytes) -> None:
    for found in content.read("input", iter([data]), Hints(repo="a/b")):
        if isinstance(found, Original):
            parsed = parse(found)
            if PARSER_FAULT in parsed.problem:
                raise AssertionError(parsed.problem)
            for seen in parsed.observations:
                copy_of(seen, 0, {})
                _check_is_storable(astuple(seen))


def _query(data: bytes) -> None:
    query = data.decode(errors="replace")
    with suppress(QueryError):
        Highlighter(planner.plan(syntax.parse(query), lambda node: frozenset()).texts).snippet(query)


def _markup(data: bytes) -> None:
    _check_is_storable(jira_markup.to_markdown(shown(data.decode(errors="replace")), Budget().jira_markup))


def _seeds(target: str) -> list[bytes]:
    if target == "query":
        return list(_QUERIES)
    if target not in ("mail", "page"):
        return [path.read_bytes() for path in sorted((_SEEDS / target).iterdir())]
    files = [path for path in sorted(_CORPUS.iterdir()) if ".expected." not in path.name]
    return [path.read_bytes() for path in files if (path.suffix in (".eml", ".mbox")) == (target == "mail")]


def main() -> None:
    target, seconds = [*sys.argv[1:], "600"][:2]
    test = {"query": _query, "jira-markup": _markup}.get(target, _original)
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{target}-"))
    for number, seed in enumerate(_seeds(target)):
        (folder / str(number)).write_bytes(seed)
    atheris.Setup(
        [
            sys.argv[0],
            str(folder),
            f"-max_total_time={seconds}",
            "-timeout=10",
            f"-artifact_prefix={folder}/",
        ],
        test,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
