"""The folder of a static site. A list in it names the files that exports wrote, and no other file is ever touched."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from django.core.exceptions import ValidationError

from archive.static_site.names import without_case

LIST = ".gitbox-archive-files"
_HEADING = "# The files that gitbox-archive export_site wrote. It changes and deletes no others.\n"


class Folder:
    def __init__(self, path: Path) -> None:
        """Raises `ValidationError` if it holds anything but an earlier export, or git's own folder."""
        self.path = path.resolve()
        self._list, self._temporary = self.path / LIST, self.path / f"{LIST}.tmp"
        if self.path.exists() and not self.path.is_dir():
            raise ValidationError(f"{path} is not a folder.")
        if not self._list.is_file() and (other := self._first_other_entry()):
            raise ValidationError(f"{path} was not made by export_site: it holds {other}. Name a new or empty folder.")
        lines = self._list.read_text("utf-8-sig", "replace").splitlines() if self._list.is_file() else []
        # Each by `without_case`: those of earlier exports, and those of this one.
        self.earlier = {without_case(name): name for name in lines if _is_inside(name) and not name.startswith("#")}
        self.current: dict[str, str] = {}
        self.written = self.deleted = 0
        # Where someone else's file or link is in the way.
        self.blocked: list[str] = []

    def add(self, files: dict[str, bytes | None]) -> None:
        """None stands for a file that is there already. Of two with one name, the first stays."""
        changed = {}
        for name, content in files.items():
            if (key := without_case(name)) in self.current:
                continue
            if (earlier := self.earlier.get(key)) and earlier != name:
                self._delete(earlier)
            if content is None or (earlier == name and self._holds(name, content)):
                self.current[key] = name
            elif self._is_blocked(name, is_ours=earlier is not None):
                self.blocked.append(name)
            else:
                self.current[key], changed[name] = name, content
        self._note([name for name in changed if self.earlier.get(without_case(name)) != name])
        for name, content in changed.items():
            self._write(self.path / name, content)
        self.written += len(changed)

    def finish(self) -> None:
        """Deletes what earlier exports wrote and this one has not."""
        for key in self.earlier.keys() - self.current.keys():
            self._delete(self.earlier[key])
        listed = (_HEADING + "".join(f"{name}\n" for name in sorted(self.current.values()))).encode()
        if not self._holds(LIST, listed):
            self._write(self._list, listed)
        self._temporary.unlink(missing_ok=True)

    def size(self) -> int:
        return sum((self.path / name).stat().st_size for name in self.current.values())

    def _first_other_entry(self) -> str | None:
        return min((entry.name for entry in self.path.glob("*") if entry.name != ".git"), default=None)

    def _holds(self, name: str, content: bytes) -> bool:
        path = self.path / name
        return path.is_file() and path.read_bytes() == content

    def _is_blocked(self, name: str, is_ours: bool) -> bool:
        path = self.path / name
        if os.path.lexists(path):
            return not is_ours or path.is_dir() or self._leaves_the_folder(path)
        parent = next(parent for parent in path.parents if os.path.lexists(parent))
        return not parent.is_dir() or (parent.is_relative_to(self.path) and self._leaves_the_folder(parent))

    def _leaves_the_folder(self, path: Path) -> bool:
        """Through a symbolic link."""
        return os.path.realpath(path) != str(path)

    def _note(self, names: list[str]) -> None:
        """Before they are written, so that the next export knows them if this one is killed."""
        if names:
            self.path.mkdir(parents=True, exist_ok=True)
            with self._list.open("a", encoding="utf-8", newline="\n") as listed:
                # A line that a kill cut short must not swallow the next.
                listed.write("".join(f"\n{name}" for name in names) + "\n")

    def _write(self, path: Path, content: bytes) -> None:
        """A host that serves the folder meanwhile never has half a file."""
        path.parent.mkdir(parents=True, exist_ok=True)
        self._temporary.write_bytes(content)
        self._temporary.replace(path)

    def _delete(self, name: str) -> None:
        path = self.path / name
        if self._leaves_the_folder(path):
            return
        if path.is_file():
            path.unlink()
            self.deleted += 1
        with suppress(OSError):  # Up to the first folder that is not empty, which is at most the one with the list.
            # An export that was killed here may have removed the innermost.
            os.removedirs(next(parent for parent in path.parents if parent.exists()))


def _is_inside(name: str) -> bool:
    """Someone may have edited the list."""
    parts = PurePosixPath(name).parts
    return bool(parts) and parts[0] not in ("/", ".git") and ".." not in parts and not {"\\", ":", "\0"} & set(name)
