"""The one table of sources: which reader takes each scheme, and each format of file.

Entries are names, imported on first use, so that help texts can list them and start quickly.
"""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tooldeps.sources.reading import FileFormat
from tooldeps.sources.reading import SchemeReader

# By scheme: what follows the colon, and its `SchemeReader`.
SCHEMES = {
    "composio": ("TOOLKIT", "composio.snapshots:read_toolkits"),
    "google": ("API", "google.bundled:read_apis"),
    "mcp": ("SERVER", "mcp.listing:read_named_servers"),
    "python": ("MODULE", "python.find:read_modules"),
}
# Modules with a `FORMAT`. The first to recognise a document reads it; the rest are tool lists.
FORMATS = (
    "google.discovery",
    "openapi.spec",
    "graphql_schema",
)

SOURCES_HELP = "a file, a folder, - for stdin, " + " or ".join(
    ", ".join(f"{scheme}:{what}" for scheme, (what, _) in SCHEMES.items()).rsplit(", ", 1)
)


def scheme_reader(scheme: str) -> "SchemeReader":
    reader: SchemeReader = resolve_name(f"{__package__}.{SCHEMES[scheme][1]}")
    return reader


@cache
def file_formats() -> "tuple[FileFormat, ...]":
    return tuple(resolve_name(f"{__package__}.{module}:FORMAT") for module in FORMATS)


def format_of(document: object) -> "FileFormat | None":
    return next((each for each in file_formats() if each.recognises(document)), None)
