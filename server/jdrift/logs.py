"""Sets up the log so that it never holds source text, which any exception's message may quote."""

import logging
import threading
from typing import Any

from jdrift.errors import kind_and_place

logger = logging.getLogger(__name__)


class _WithoutMessages(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return kind_and_place(ei[1])


def start_logging(level: int) -> None:
    """`level` is jdrift's own. Libraries only warn, or the HTTP client would log every request."""
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutMessages("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("jdrift").setLevel(level)
    # asyncio quotes the exception of a failed task in its message.
    logging.getLogger("asyncio").addFilter(_first_line_only)
    # pygls logs whole messages, documents included, when one goes wrong.
    logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)
    threading.excepthook = lambda hook: logger.error("A thread failed", exc_info=hook.exc_value)


def _first_line_only(record: logging.LogRecord) -> bool:
    record.msg, record.args = record.getMessage().partition("\n")[0].partition("(")[0], ()
    return True
