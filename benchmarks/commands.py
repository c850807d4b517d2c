"""How long `search`, `show` and `why` take from their start, beside a Python that only loads Django's ORM.

    python -m benchmarks.commands FOLDER

FOLDER is the data folder of an archive of bitcoin-core/secp256k1, with its git history.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.processes import MANAGE, Archive

PEER = "Django's ORM"
COMMANDS = {
    PEER: (sys.executable, "-c", "import django.db.models"),
    "search": (*MANAGE, "search", "constant time inverse"),
    "show": (*MANAGE, "show", "#1058"),
    "why": (*MANAGE, "why", "src/ecmult_gen_impl.h:222"),
}
ROUNDS = 9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    environment = os.environ | Archive(parser.parse_args().folder, engine="").environment
    seconds = defaultdict[str, list[float]](list)
    for _ in range(ROUNDS):
        for name, command in COMMANDS.items():
            started = time.monotonic()
            subprocess.run(command, env=environment, capture_output=True, check=True)
            seconds[name].append(time.monotonic() - started)
    for name, own in seconds.items():
        print(f"{name}: {median(own):.2f} s, {median(own) / median(seconds[PEER]):.1f} times the first")


if __name__ == "__main__":
    main()
