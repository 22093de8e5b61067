"""What an engine implements."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from .batch import Batch, Event
from .query import Query, Stream
from .results import Results


class Declined(Exception):
    """Says why an engine cannot take a query, a stream or an option. Declining is no fault."""


@dataclass(frozen=True)
class Description:
    name: str
    version: str
    summary: str
    options: dict[str, str] = field(default_factory=dict)
    """A line of help for each option's key."""
    warm_up_ms: int = 0


class Accepted(NamedTuple):
    translation: str | None = None
    """The query in the engine's own language, for the result set."""
    values_only: bool = False
    """Whether the query's own text gives no time, trigger and target."""


class Engine(ABC):
    """One pass of an engine, which is given whole batches."""

    def __init__(self, streams: list[Stream], options: dict[str, str], results: Results) -> None:
        """Raises `Declined` to refuse an option's value, or the streams."""
        self.streams = streams
        self.options = options
        self.results = results

    @abstractmethod
    def add_query(self, query: Query) -> Accepted:
        """Raises `Declined` for a query that the engine cannot state."""

    @abstractmethod
    def remove_query(self, query_id: int) -> None:
        """The query has a `stop`, and the watermark has passed the end of its last span."""

    @abstractmethod
    def push(self, batch: Batch) -> None: ...

    @abstractmethod
    def finish(self) -> None:
        """Ends the input. All results are due before this returns."""


class OrderedEngine(Engine):
    """An engine that is given events in the order in which queries see them: by time, and then by id."""

    def __init__(self, streams: list[Stream], options: dict[str, str], results: Results) -> None:
        super().__init__(streams, options, results)
        self._waiting: list[Event] = []

    @abstractmethod
    def advance(self, events: list[Event], watermark_ns: int) -> None:
        """Takes the next events. None below the watermark will follow, so spans that end by then are complete."""

    def push(self, batch: Batch) -> None:
        for table in batch.tables:
            self._waiting += table.events()
        self._waiting.sort()
        self._release(batch.watermark_ns)

    def finish(self) -> None:
        self._release(1 << 63)

    def _release(self, watermark_ns: int) -> None:
        count = bisect_right(self._waiting, watermark_ns, key=lambda event: event.time_ns)
        ready = self._waiting[:count]
        del self._waiting[:count]
        self.advance(ready, watermark_ns)
