"""The `##########` blocks of a GitBox review mail: a path, a hunk and a comment each."""

from typing import NamedTuple

from archive.parsers import text

_RULE = "#" * 10
_PATH_LABEL = "File path:"
_TEXT_LABELS = ("Review comment:", "Review Comment:")


class Block(NamedTuple):
    path: str
    hunk: str
    text: list[str]


def blocks(lines: list[str], reflowed: bool) -> list[Block]:
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines[start].rstrip() == f" {_RULE}":
        return _first_generation(lines[start:], reflowed)
    # Hunk lines have a prefix and comment lines an indent, so only real markers are flush left.
    heads: list[tuple[int, int]] = []
    for index in range(start, len(lines)):
        if lines[index].startswith("##") and (end := _head_end(lines, index, first=index == start)):
            heads.append((index, end))
    if not heads or heads[0][0] != start:
        return []
    found = []
    for (index, end), following in zip(heads, [head for head, _ in heads[1:]] + [len(lines)], strict=True):
        label = "".join(lines[index + 1 : end - 1]).strip()
        rest = lines[end:following]
        split = next((n for n, line in enumerate(rest) if line.rstrip() in _TEXT_LABELS), len(rest))
        comment = rest[split + 1 :]
        if label.startswith(_PATH_LABEL):
            path = label.removeprefix(_PATH_LABEL).strip()
            # The second generation gives the first line seven spaces and the others three.
            if comment and comment[0].startswith(" " * 7):
                comment[0] = comment[0][4:]
        else:
            path = label.removesuffix(":")
        found.append(Block(path, _hunk(rest[:split], reflowed), comment))
    return found


def _head_end(lines: list[str], index: int, first: bool) -> int | None:
    """Where the head that starts at `index` ends. Search pages shrink the rule and wrap the path."""
    rule = lines[index].rstrip()
    if rule != _RULE and not (first and rule == "##"):
        return None
    for end in (index + 2, index + 3):
        label = "".join(lines[index + 1 : end]).strip()
        closed = lines[end].rstrip() == rule if end < len(lines) else first and end == len(lines)
        if closed and "##" not in label[:2] and (label.startswith(_PATH_LABEL) or label.endswith(":")):
            return end + 1
    return None


def _first_generation(lines: list[str], reflowed: bool) -> list[Block]:
    """One block, whose markers have one leading space, just as a hunk's context lines do."""
    end = next((n for n in (2, 3) if n < len(lines) and lines[n].strip() == _RULE), None)
    if end is None:
        return []
    path = "".join(lines[1:end]).strip().removeprefix(_PATH_LABEL).strip()
    rest = lines[end + 1 :]
    labels = [index for index, line in enumerate(rest) if line.rstrip() == f" {_TEXT_LABELS[0]}"]
    split = labels[-1] if labels else len(rest)
    hunk = rest[:split]
    if hunk:
        hunk[0] = hunk[0].removeprefix(" ")
    return [Block(path, _hunk(hunk, reflowed), rest[split + 1 :])]


def _hunk(lines: list[str], reflowed: bool) -> str:
    if reflowed:
        lines = text.unwrapped(lines, starts=" +-@\\")
    if lines and not lines[-1].strip():
        lines = lines[:-1]
    return "\n".join(lines).strip("\n") if any(line.strip() for line in lines) else ""
