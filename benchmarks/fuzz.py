"""Fuzzes a parser with atheris, which has to be installed. It stops at the first fault or slow input.

python -m benchmarks.fuzz mail|page|query [SECONDS]
"""

import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["archive", "search", "email"]):
    from archive.fold.copies import copy_of
    from archive.originals import Hints, Original
    from archive.parsers.pages import detect  # noqa: F401 (Loaded here to be instrumented.)
    from archive.parsers.parse import PARSER_FAULT, parse
    from archive.sources import content
    from search import planner, syntax
    from search.errors import QueryError
    from search.highlight import Highlighter

_CORPUS = Path(__file__).resolve().parent.parent / "tests" / "corpus"
_QUERIES = (
    b'a "b c" (d* OR -e.f) NOT g_h',
    b"repo:a/b is:pr in:title sort:newest path:*.py created:2019-03..2020",
)


def _original(data: bytes) -> None:
    for found in content.read("input", iter([data]), Hints(repo="a/b")):
        if isinstance(found, Original):
            parsed = parse(found)
            if PARSER_FAULT in parsed.problem:
                raise AssertionError(parsed.problem)
            for seen in parsed.observations:
                copy_of(seen, 0, {})
                # What a database would refuse: a NUL, or half a surrogate pair.
                texts = (value for name in dir(seen) if isinstance(value := getattr(seen, name), str))
                if b"\0" in "".join(texts).encode():
                    raise AssertionError(f"NUL in {seen}")


def _query(data: bytes) -> None:
    query = data.decode(errors="replace")
    with suppress(QueryError):
        Highlighter(planner.plan(syntax.parse(query), lambda node: frozenset()).texts).snippet(query)


def main() -> None:
    target, seconds = [*sys.argv[1:], "600"][:2]
    files = [path for path in sorted(_CORPUS.iterdir()) if ".expected." not in path.name]
    inputs = [path.read_bytes() for path in files if (path.suffix in (".eml", ".mbox")) == (target == "mail")]
    test: Callable[[bytes], None] = _query if target == "query" else _original
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{target}-"))
    for number, seed in enumerate(_QUERIES if target == "query" else inputs):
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
