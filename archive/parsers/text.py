"""Line handling that several formats share: outer blank lines, indentation and wrapping."""

from archive.parsers.observations import Fidelity

# Archive pages wrap at 80 or 90 columns, but break earlier before a long word.
_WRAP_COLUMN = 76
_SIGNATURE = "-- "


def joined(lines: list[str]) -> str:
    """The lines as one trimmed text."""
    return trimmed("\n".join(lines))


def trimmed(text: str) -> str:
    """Without blank lines before it or white space after."""
    first = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, first) + 1 :].rstrip()


def unflowed(text: str, delete_space: bool) -> str:
    """Undoes `format=flowed` (RFC 3676): a line that ends in a space goes on in the next, if quoted as deeply."""
    paragraphs: list[tuple[str, list[str]]] = []
    goes_on = False
    for line in text.split("\n"):
        content = line.lstrip(">")
        quotes, content = line[: len(line) - len(content)], content.removeprefix(" ")
        if not goes_on or quotes != paragraphs[-1][0] or content == _SIGNATURE:
            paragraphs.append((quotes, []))
        goes_on = content.endswith(" ") and content != _SIGNATURE
        paragraphs[-1][1].append(content[:-1] if goes_on and delete_space else content)
    return "\n".join(
        f"{quotes} {''.join(parts)}".rstrip() if quotes else "".join(parts) for quotes, parts in paragraphs
    )


def indented_text(lines: list[str], width: int, fidelity: Fidelity) -> tuple[str, Fidelity]:
    """What a person wrote, from a notification that indents it. A copy that lost the indent was reflowed."""
    margin = " " * width
    if fidelity is not Fidelity.MAIL and any(line.strip() and not line.startswith(margin) for line in lines):
        fidelity, lines = Fidelity.REFLOWED, unwrapped(lines)
    return joined(unindented(lines, width)), fidelity


def unindented(lines: list[str], width: int) -> list[str]:
    margin = " " * width
    return [line[width:] if line.startswith(margin) else line if line.strip() else "" for line in lines]


def unwrapped(lines: list[str], starts: str = " ") -> list[str]:
    """Mends the lines that a page wrapped, in text whose real lines all begin with one of `starts`."""
    mended: list[list[str]] = []
    for line in lines:
        if line and line[0] not in starts and mended and (first := mended[-1][0]) and first[0] in starts:
            next_word = line.partition(" ")[0]
            if len(mended[-1][-1]) + len(next_word) >= _WRAP_COLUMN:
                mended[-1][-1] = mended[-1][-1].rstrip()
                mended[-1].append(line)
                continue
        mended.append([line])
    return [" ".join(pieces) for pieces in mended]
