"""Showing what the library logs as a command's own warnings."""

import logging

from tooldeps.cli.common import warn


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def show_logged_warnings() -> None:
    logger = logging.getLogger("tooldeps")
    if not logger.handlers:
        logger.addHandler(_Warnings(logging.WARNING))
