"""Python functions as a source of tools: `python:MODULE[:NAME]`."""

import importlib
import inspect
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from tooldeps.catalog import SetAside, Tool
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.sources.python.signature import Signature, UnsupportedFunctionError
from tooldeps.sources.reading import FetchOptions, Reading

Function = Callable[..., Any]

_FRAMEWORK_MODULES = (None, "builtins", "pydantic.main")
_log = logging.getLogger(__name__)


def read_modules(specs: Sequence[str], _: FetchOptions) -> list[Reading]:
    """Import each `MODULE[:NAME]`, and read its functions."""
    readings = [Reading(f"python:{spec}") for spec in specs]
    for spec, reading in zip(specs, readings, strict=True):
        read_functions([import_target(spec)], _toolkit_of(spec), reading, python=short_spec(spec))
    return readings


def read_functions(targets: Iterable[Any], toolkit: str, reading: Reading, **call: str) -> None:
    for name, function in sorted(find_functions(*targets).items()):
        try:
            reading.tools.append(replace(function_tool(name, function), toolkit=toolkit, call=call))
        except UnsupportedFunctionError as error:
            reading.set_aside.append(SetAside(reading.origin, name, error.reason))


def function_tool(name: str, function: Function) -> Tool:
    signature = Signature(name, function)
    input_schema, output_schema, definitions = signature.schemas()
    read_only = getattr(function, "read_only", None)
    _log.debug("%s takes %s", name, list(input_schema["properties"]))
    return Tool(
        slug=name,
        local_name=name,
        toolkit="python",
        source="python",
        input_schema=input_schema,
        description=signature.docs.description,
        output_schema=output_schema,
        definitions=definitions,
        deprecated=signature.docs.deprecated or hasattr(function, "__deprecated__"),
        read_only=read_only if isinstance(read_only, bool) else None,
    )


def short_spec(spec: str) -> str:
    """A spec without its folder, which belongs to one machine."""
    return f"{_toolkit_of(spec)}:{_split(spec)[1]}".removesuffix(":")


def _toolkit_of(spec: str) -> str:
    module, _ = _split(spec)
    return Path(module).stem if module.endswith(".py") else module


def import_target(spec: str) -> Any:
    """Return the module, or the object in it, that `MODULE[:NAME]` or `FILE.py[:NAME]` names."""
    module, name = _split(spec)
    target: Any = _import(module)
    for part in name.split(".") if name else ():
        if not hasattr(target, part):
            public = [each for each in dir(target) if not each.startswith("_")]
            raise TooldepsError(f"{spec}: there is no {part!r}.{did_you_mean(part, public)}")
        target = getattr(target, part)
    return target


def _split(spec: str) -> tuple[str, str]:
    module, separator, name = spec.rpartition(":")
    # A Windows path has a colon of its own.
    return (module, name) if separator and not spec.endswith(".py") else (spec, "")


def _import(module: str) -> ModuleType:
    folder, name, path = Path.cwd(), module, None
    if module.endswith(".py"):
        path = Path(module).resolve()
        if not path.is_file():
            raise TooldepsError(f"{module}: no such file")
        folder, name = _import_root(path)
    if not name or name.startswith(".") or "/" in name:
        raise TooldepsError(f"{module!r} is not a module. Write package.module or path/file.py.")
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        # What a module prints on import must not end up inside our JSON.
        with redirect_stdout(sys.stderr):
            imported = importlib.import_module(name)
    except (Exception, SystemExit) as error:
        _log.debug("importing %s failed", name, exc_info=True)
        raise TooldepsError(f"{module}: cannot import: {type(error).__name__}: {error}") from None
    origin = getattr(imported, "__file__", None)
    if path and (origin is None or Path(origin).resolve() != path):
        raise TooldepsError(f"{module}: another module is already named {name!r}. Rename the file.")
    return imported


def _import_root(path: Path) -> tuple[Path, str]:
    """The folder and name under which a file's relative imports work."""
    folder, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        parts.insert(0, folder.name)
        folder = folder.parent
    return folder, ".".join(parts)


def find_functions(*targets: Any) -> dict[str, Function]:
    """Name the functions of modules, classes, objects, lists, dicts and single callables."""
    found: dict[str, Function] = {}
    for target in targets:
        functions = list(_functions(target))
        if not functions:
            raise TooldepsError(f"{_name_of(target)} has no public functions.")
        for name, function in functions:
            if found.setdefault(name, function) != function:
                raise TooldepsError(
                    f"Two functions are named {name!r}. Pass a dict to give them other names."
                )
    return found


def _functions(target: Any) -> Iterable[tuple[str, Function]]:
    if isinstance(target, ModuleType):
        return _module_functions(target)
    if _is_function(target):
        return [(_name_of(target), target)]
    if isinstance(target, Mapping):
        return [(str(name), value) for name, value in target.items() if callable(value)]
    if isinstance(target, list | tuple | set | frozenset):
        return [pair for each in target for pair in _functions(each)]
    methods = list(_methods(target))
    # A class with no methods stands for its constructor, and an object for its __call__.
    return methods or ([(_name_of(target), target)] if callable(target) else [])


def _module_functions(module: ModuleType) -> Iterator[tuple[str, Function]]:
    exported = getattr(module, "__all__", None)
    for name in exported if exported is not None else list(vars(module)):
        value: Any = getattr(module, name, None)
        if not _is_function(value):
            continue
        home = f"{getattr(value, '__module__', None)}."
        is_own = isinstance(value, partial) or home.startswith(f"{module.__name__}.")
        if exported is not None or (is_own and not name.startswith("_")):
            yield name, value
        else:
            _log.debug("skipping %s.%s: private or imported", module.__name__, name)


def _methods(target: Any) -> Iterator[tuple[str, Function]]:
    for name in dir(target):
        # Looked up statically, so that no property runs.
        member = inspect.getattr_static(target, name, None)
        if name.startswith("_") or isinstance(member, cached_property) or not _is_function(member):
            continue
        method = getattr(target, name)
        if callable(method) and getattr(method, "__module__", None) not in _FRAMEWORK_MODULES:
            yield name, method


def _is_function(value: Any) -> bool:
    if inspect.isroutine(value) or isinstance(value, partial):
        return True
    wrapped = inspect.getattr_static(value, "__wrapped__", None)
    return callable(value) and inspect.isroutine(wrapped)


def _name_of(target: Any) -> str:
    if isinstance(target, partial):
        return _name_of(target.func)
    return str(getattr(target, "__name__", type(target).__name__))
