"""Runs a Python program in a new process, forked from one that has done the slowest imports already.

Importing is most of what a short command does, and the tests run hundreds of those. Nothing here loads the settings, so
each process reads its own environment, sets Django up and opens its own database.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path

PRELOADED = """
    archive.parsers.parse archive.site.environment archive.sources.inputs archive.why.question
    django.contrib.admin django.core.management django.db.backends.postgresql.base
    django.db.backends.sqlite3.base django.db.migrations.executor django_tasks
    filelock httpx jinja2 search.engines.tantivy search.engines.whoosh.engine search.pipeline
"""
SECONDS_FOR_A_COMMAND = 300


class Launcher:
    def run(self, arguments, environment, input):
        """The arguments are Python's: a script, or `-c` and a program. Returns the exit code, output and errors."""
        call = {"arguments": arguments, "environment": environment, "folder": str(Path.cwd())}
        reading, writing = os.pipe()
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            socket.send_fds(self._channel, [b"."], [reading, out.fileno(), err.fileno()])
            os.close(reading)
            self._channel.sendall(json.dumps(call).encode() + b"\n")
            with suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
                pipe.write(input)
            with self._channel.makefile() as replies:
                code = int(replies.readline())
            out.seek(0)
            err.seek(0)
            return code, out.read(), err.read()

    @cached_property
    def _channel(self):
        ours, theirs = socket.socketpair()
        with theirs:
            arguments = [sys.executable, "-m", __name__, str(theirs.fileno())]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            process = subprocess.Popen(arguments, cwd=Path(__file__).parent.parent, pass_fds=[theirs.fileno()], **pipes)
        atexit.register(lambda: ours.close() or process.communicate())
        return ours


def _serve(channel):
    for name in PRELOADED.split():
        import_module(name)
    gc.freeze()
    while streams := socket.recv_fds(channel, 1, 3)[1]:
        with channel.makefile() as calls:
            call = json.loads(calls.readline())
        if not (child := os.fork()):
            channel.close()
            _become_command(streams, **call)
            return
        for stream in streams:
            os.close(stream)
        channel.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _become_command(streams, arguments, environment, folder):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    signal.alarm(SECONDS_FOR_A_COMMAND)
    sys.argv[:] = arguments
    if arguments[0] == "-c":
        exec(sys.argv.pop(1), {"__name__": "__main__"})
    else:
        runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
