"""Assembling the page: markup, styles, libraries, code and data in one file."""

import base64
import hashlib
import html
import json
import re
from pathlib import Path

from tooldeps.explorer.bundle import bundle
from tooldeps.explorer.data import page_data
from tooldeps.graph.model import Graph

_PAGE = Path(__file__).with_name("page")
_VENDOR = Path(__file__).with_name("vendor")
_LICENCE_SUFFIX = ".LICENSE.txt"
_SOURCE_MAP = re.compile(r"^//# sourceMappingURL=.*$", re.MULTILINE)
_SLOT = re.compile(r"@@(\w+)@@")


def render_page(graph: Graph, *, descriptions: bool = True) -> str:
    """Return the explorer for `graph`. Without `descriptions`, it reads no `tools.json`."""
    style = "\n".join(path.read_text("utf-8") for path in sorted(_PAGE.glob("*.css")))
    libraries = _libraries()
    code = bundle(_PAGE)
    data = json.dumps(page_data(graph, descriptions=descriptions), separators=(",", ":"))
    # With no "<" in it, catalog text can neither end its element nor open a comment.
    data = data.replace("<", "\\u003c")
    slots = {
        "policy": _policy(style, [libraries, code]),
        "licences": _licences(),
        "assets": "\n".join(
            [
                f'<script type="application/json" id="graph-data">{data}</script>',
                f"<script>{libraries}</script>",
                f'<script type="module">{code}</script>',
            ]
        ),
    }
    template = (_PAGE / "index.html").read_text("utf-8")
    template = template.replace("</head>", f"<style>{style}</style>\n</head>")
    return _SLOT.sub(lambda slot: slots[slot[1]], template)


def _libraries() -> str:
    """Sigma throws while it loads if WebGL is absent, so the page decides when to load it."""
    scripts = "\n".join(path.read_text("utf-8") for path in sorted(_VENDOR.glob("*.js")))
    return f"function loadLibraries() {{\n{_SOURCE_MAP.sub('', scripts)}\n}}"


def _policy(style: str, scripts: list[str]) -> str:
    """Allow exactly the page's own code and styles: no request, and no markup from strings."""
    return "; ".join(
        [
            "default-src 'none'",
            f"script-src {' '.join(map(_hash_source, scripts))}",
            f"style-src {_hash_source(style)}",
            "img-src data:",
            "base-uri 'none'",
            "form-action 'none'",
            "require-trusted-types-for 'script'",
        ]
    )


def _hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _licences() -> str:
    return "".join(
        f"<details><summary>{path.name.removesuffix(_LICENCE_SUFFIX)}</summary>"
        f"<pre>{html.escape(path.read_text('utf-8'))}</pre></details>"
        for path in sorted(_VENDOR.glob(f"*{_LICENCE_SUFFIX}"))
    )
