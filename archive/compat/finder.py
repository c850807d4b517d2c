"""Makes `import` follow the tables in `moved`."""

import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from archive.compat.moved import MODULES, NAMES, PACKAGES


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in PACKAGES:
            return ModuleSpec(name, None, is_package=True)
        if name in MODULES:
            return ModuleSpec(name, _MovedModule())
        spec = PathFinder.find_spec(name, path) if name in NAMES else None
        if spec and spec.origin:
            spec.loader = _ModuleThatLostNames(name, spec.origin)
        return spec


class _MovedModule(Loader):
    def exec_module(self, module: ModuleType) -> None:
        """The old name gives the very same module, so nothing in it exists twice."""
        sys.modules[module.__name__] = successor = import_module(MODULES[module.__name__])
        _forward(successor, NAMES.get(module.__name__, {}))


class _ModuleThatLostNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _forward(module, NAMES[module.__name__])


def _forward(module: ModuleType, names: dict[str, str]) -> None:
    """Each is loaded only when it is asked for, since it may now be in a higher layer."""

    def look_elsewhere(name: str) -> object:
        if name not in names:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return pkgutil.resolve_name(names[name])

    for class_name, _, method in (name.partition(".") for name in names if "." in name):
        setattr(getattr(module, class_name), method, _MovedMethod(names[f"{class_name}.{method}"]))
    if names:
        vars(module)["__getattr__"] = look_elsewhere


class _MovedMethod:
    def __init__(self, place: str) -> None:
        self._place = place

    def __get__(self, instance: object, owner: type) -> object:
        return pkgutil.resolve_name(self._place).__get__(instance, owner)
