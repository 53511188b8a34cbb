"""Small recurring work, done by a thread of the server or of a worker."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

logger = logging.getLogger(__name__)


def repeat(chores: list[Callable[[], None]], seconds: float) -> None:
    def forever() -> None:
        while True:
            for chore in chores:
                try:
                    chore()
                except Exception as error:  # whatever it was, the next round tries again
                    logger.warning("Can't %s for now: %s", chore.__name__, error)
                    connection.close()
            time.sleep(seconds)

    threading.Thread(target=forever, daemon=True).start()
