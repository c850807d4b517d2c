"""Names from mail as names of folders that Windows, macOS, git and static hosts all take."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b
from itertools import accumulate

# search.js has the same rule, for a Message-ID. Many hosts hide a name that starts with a dot, or obey it.
_UNSAFE = re.compile(r"[^\w.@+=,$!&'()\[\]%;{} -]|\A[. ]|[. ]\Z")
# Windows' devices, and the names that the site itself needs in a folder.
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\..*)?|index\.html|feed\.(?:rss|atom)|page-\d+", re.I)
_LONGEST_NAME = 120
# Windows allows a whole path 260 characters, which includes the site's own folder and the file's name.
_LONGEST_PATH = 180


def safe_name(name: str) -> str:
    """Most names stay as they are. `a:b` becomes `a~3ab`."""
    escaped = _UNSAFE.sub(lambda found: _escaped(found[0]), name) or "~"
    if _RESERVED.fullmatch(escaped):
        escaped = _escaped(escaped[0]) + escaped[1:]
    return escaped if len(escaped.encode()) <= _LONGEST_NAME else f"{escaped[:25]}~{_digest(name)}"


def safe_path(names: Iterable[str]) -> str:
    """From names that are safe already. The end of a very long path is replaced by its digest."""
    starts = list(accumulate(names, lambda start, name: f"{start}/{name}"))
    if not starts or len(starts[-1]) <= _LONGEST_PATH:
        return starts[-1] if starts else ""
    return f"{[start for start in starts if len(start) < _LONGEST_PATH - 20][-1]}/~{_digest(starts[-1])}"


def without_case(name: str) -> str:
    """Two names that give the same here are one file on the disks of Windows and macOS."""
    return unicodedata.normalize("NFC", name).casefold()


def _escaped(character: str) -> str:
    return "".join(f"~{byte:02x}" for byte in character.encode(errors="surrogatepass"))


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
