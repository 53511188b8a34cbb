"""What the log must not hold."""

import logging
import re


class HideTokens(logging.Filter):
    """Keeps the secret part of a participant's or an invitation's address out of the log."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg = re.sub(r"\b[0-9a-f]{32}\b", "…", record.getMessage())
        record.args = ()
        return True
