"""Git repositories for the tests."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.helpers import PULL, REPO, command

FILE = "src/wick.py"
BEFORE = [f"value_{n} = measure_the_flame({n}, 'in a still room')" for n in range(1, 9)]
LINE = "length = trim_to_length(wick, millimetres=6)"
AFTER = [*BEFORE[:4], LINE, *BEFORE[4:]]
ADDED = "@@ -3,2 +3,3 @@\n" + "".join(f" {line}\n" for line in BEFORE[2:4]) + f"+{LINE}"

OPENED = PULL.tell("2024-03-05T08:00", "priya-n", "opened", "It smokes. Fixes #3")
MERGED = PULL.tell("2024-03-06T08:00", "ines", "merged")
REVIEW = PULL.review("2024-03-05T09:00", "ines", 71, (FILE, ADDED, "Why six millimetres?"))


@dataclass
class Checkout:
    folder: Path

    def git(self, *arguments, day=5):
        parts = _WHO | {"DATE": f"2024-03-{day:02}T08:00:00Z"}
        who = {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in parts.items()}
        environment = os.environ | who | {"GIT_CONFIG_GLOBAL": os.devnull}
        done = subprocess.run(
            ["git", *arguments], cwd=self.folder, env=environment, capture_output=True, text=True, errors="replace"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, lines, path=FILE):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text("\n".join(lines) + "\n")

    def commit(self, message, lines=None, path=FILE, day=5):
        if lines is not None:
            self.write(lines, path)
        self.git("add", "-A")
        self.git("commit", "-m", message, day=day)
        return self.git("rev-parse", "HEAD")

    def merge(self, message, *commits, day=6):
        """Each commit is a message, lines and perhaps a path. Returns their hashes, and the merge's."""
        self.git("switch", "-C", "topic")
        hashes = [self.commit(*commit, day=day - 1) for commit in commits]
        self.git("switch", "main")
        self.git("merge", "--no-ff", "topic", "-m", message, day=day)
        return *hashes, self.git("rev-parse", "HEAD")

    def push(self):
        """As far as the checkout can tell."""
        self.git("update-ref", "refs/remotes/origin/main", "main")

    def sync(self, *options):
        self.push()
        return command("sync", "--git", self.folder, "--repo", REPO, *options)

    @classmethod
    def begun(cls, folder, *options):
        made = cls(folder)
        folder.mkdir()
        made.git("init", "-b", "main", *options)
        made.git("remote", "add", "origin", f"https://github.com/{REPO}.git")
        made.commit("Begin", BEFORE, day=1)
        return made


_WHO = {"NAME": "Priya Nair", "EMAIL": "priya@people.example"}
