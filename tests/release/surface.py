"""What a program can use of the installed version: commands, flags and settings.

Run as a script by a release's own Python, it prints them as JSON.
"""

import argparse
import importlib
import json
import os
import re
from pathlib import Path

import django
from django.core.management import get_commands, load_command_class


def flags():
    def of(name):
        parser: argparse.ArgumentParser = load_command_class("archive", name).create_parser("", name)
        return sorted(flag for action in parser._actions for flag in action.option_strings)

    return {name: of(name) for name, app in sorted(get_commands().items()) if app == "archive"}


def settings():
    folder = Path(importlib.import_module("archive.site").__file__).parent
    source = "".join(file.read_text() for file in folder.glob("*.py"))
    return sorted(set(re.findall(r'\("(ARCHIVE_[A-Z_]+|DATABASE_URL)"', source)))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "archive.site.settings"
    django.setup()
    print(json.dumps({"flags": flags(), "settings": settings()}))
