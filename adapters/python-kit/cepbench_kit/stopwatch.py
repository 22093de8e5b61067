"""The processor time that the kit itself takes, from which a report gives the adapter's share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.total_ns = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        began_ns = time.thread_time_ns()
        yield
        self.total_ns += time.thread_time_ns() - began_ns


DECODING = Stopwatch()
ENCODING = Stopwatch()
