"""Joining the page's JavaScript modules into one script, so that nobody needs Node.

The modules keep to two forms: `import { a, b } from "./name.js";`, and `export` in front of a
function, class or constant. Each module still gets a scope of its own.
"""

import re
from graphlib import TopologicalSorter
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[\w\s,]*\}) from "\./([\w-]+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


def bundle(folder: Path) -> str:
    sources = {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("*.js"))}
    imports = {name: [found[1] for found in _IMPORT.findall(sources[name])] for name in sources}
    order = TopologicalSorter(imports).static_order()
    return "const modules = {};\n" + "".join(_scoped(name, sources[name]) for name in order)


def _scoped(name: str, source: str) -> str:
    exported = ", ".join(found[1] for found in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();\n'
