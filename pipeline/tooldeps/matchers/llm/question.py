"""What the other matchers leave for a model to decide."""

from dataclasses import dataclass

from tooldeps.catalog import Tool


@dataclass(frozen=True, slots=True)
class ModelQuestion:
    """An input that is open or doubtful, and a short list of tools that might yield it."""

    tool: Tool
    input: str
    shortlist: tuple[Tool, ...]  # never empty; sorted by slug
