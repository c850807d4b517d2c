"""What a program can use of the installed version: Python names, commands, flags and settings.

Run as a script by a release's own Python, it prints them as JSON.
"""

import argparse
import ast
import importlib
import inspect
import json
import os
import re
from pathlib import Path

import django
from django.core.management import get_commands, load_command_class


def parameters_of(thing):
    """Each as `name`, `name=` with a default, `*name` if it can only be named, or `...` for the rest."""
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        "..."
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        else "*" * (one.kind is one.KEYWORD_ONLY) + one.name + "=" * (one.default is not one.empty)
        for one in found
    ]


def _defined_in(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                yield from ((name.id, node) for name in ast.walk(target) if isinstance(name, ast.Name))


def _names_in(module):
    """The public names that a module defines or offers in `__all__`, and the members of its classes."""
    names = dict.fromkeys(getattr(module, "__all__", ()))
    for name, node in _defined_in(ast.parse(inspect.getsource(module) if _has_text(module) else "").body):
        if name.startswith("_") or not hasattr(module, name):
            continue
        value = getattr(module, name)
        names[name] = parameters_of(value) if isinstance(node, ast.FunctionDef | ast.ClassDef) else None
        for member, inner in _defined_in(node.body) if isinstance(node, ast.ClassDef) else ():
            if not member.startswith("_") and hasattr(value, member):
                is_method = isinstance(inner, ast.FunctionDef)
                names[f"{name}.{member}"] = parameters_of(getattr(value, member)) if is_method else None
    return names


def _has_text(module):
    return Path(module.__file__).stat().st_size > 0


def python_names():
    root = Path(importlib.import_module("archive").__file__).parent.parent
    files = sorted(file for package in ("archive", "search") for file in (root / package).rglob("*.py"))
    modules = (".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__") for file in files)
    return {name: _names_in(importlib.import_module(name)) for name in modules if ".migrations" not in name}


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
    print(json.dumps({"python": python_names(), "flags": flags(), "settings": settings()}))
