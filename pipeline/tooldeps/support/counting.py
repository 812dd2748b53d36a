"""Formats a count with its noun, as in "3 tools"."""


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
