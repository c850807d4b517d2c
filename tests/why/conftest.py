import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.helpers import REPO

FILE = "src/wick.py"
BEFORE = [f"value_{n} = measure_the_flame({n}, 'in a still room')" for n in range(1, 9)]
LINE = "length = trim_to_length(wick, millimetres=6)"
AFTER = [*BEFORE[:4], LINE, *BEFORE[4:]]
ADDED = "@@ -3,2 +3,3 @@\n" + "".join(f" {line}\n" for line in BEFORE[2:4]) + f"+{LINE}"


@dataclass
class Checkout:
    folder: Path

    def git(self, *arguments, day=5):
        parts = _WHO | {"DATE": f"2024-03-{day:02}T08:00:00Z"}
        who = {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in parts.items()}
        environment = os.environ | who | {"GIT_CONFIG_GLOBAL": os.devnull}
        done = subprocess.run(["git", *arguments], cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, lines, path=FILE):
        (self.folder / path).parent.mkdir(exist_ok=True)
        (self.folder / path).write_text("\n".join(lines) + "\n")

    def commit(self, message, lines=None, path=FILE):
        if lines is not None:
            self.write(lines, path)
        self.git("add", "-A")
        self.git("commit", "-m", message)
        return self.git("rev-parse", "HEAD")


_WHO = {"NAME": "Priya Nair", "EMAIL": "priya@people.example"}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    made = Checkout(tmp_path / "checkout")
    made.folder.mkdir()
    made.git("init", "-b", "main")
    made.git("remote", "add", "origin", f"https://github.com/{REPO}.git")
    made.commit("Begin", BEFORE)
    monkeypatch.chdir(made.folder)
    return made
