"""The API's records as text for a terminal or a coding agent. It needs no archive, so it serves `--server` too."""

from collections.abc import Iterator
from typing import Any

from archive.rendering.transcript import link_to
from archive.text.display import count_of, inert_line, shown

Record = dict[str, Any]


def search_lines(found: Record) -> Iterator[str]:
    yield f"{'' if found['exact'] else 'At least '}{count_of(found['total'], 'conversation')} with all the words."
    yield from map(one_line, found["notices"])
    for result in found["results"]:
        name = f"{result['repo']}#{result['number']}" if result["number"] else result["kind"]
        lacks = f"close match, lacks {one_line(' '.join(result['lacks']))}" if result["match"] == "close" else None
        state = "landed" if result["landed"] else result["state"]
        facts = (name, state, *map(one_line, result.get("became", ())), (result["created"] or "")[:10], lacks)
        yield from ("", f"{', '.join(filter(None, facts))}: {link_of(result)}", f"  > {one_line(result['title'])}")
        for hit in result["hits"]:
            yield from (f"  {one_line(hit['author'])}, {link_of(hit)}", f"  > {one_line(hit['snippet'])}")


def history_lines(found: Record) -> Iterator[str]:
    for item in found["results"]:
        what = "commit" if item["type"] == "commit" else f"review of line {item['line'] or 'unknown'}"
        yield f"{(item['created'] or 'undated')[:10]} {what} by {one_line(item['author'])}: {link_of(item)}"
        yield f"  > {one_line(item.get('subject') or item.get('body') or '(no text)')[:300]}"
    if not found["results"]:
        yield "Nothing found."


def one_line(text: str | None) -> str:
    return " ".join(inert_line(shown(text or "unknown")).split())


def link_of(record: Record) -> str:
    return inert_line(link_to(record["url"], ""))
