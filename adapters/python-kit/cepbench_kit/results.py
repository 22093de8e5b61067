"""Sends results to the host."""

import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .batch import Column, Value
from .query import Query, ValueType
from .stopwatch import ENCODING

NO_TRIGGER = -1
"""The trigger of a result that the clock completed."""

MOST_EMIT_BYTES = 16 << 20


class Result(NamedTuple):
    time_ns: int
    trigger: int
    target: int
    values: Sequence[Value]


class Results:
    """Drops the results of a query that only feeds others."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send

    def emit(self, query: Query, results: Sequence[Result]) -> None:
        types = [ValueType.INT] * 3 + [column.type for column in query.columns]

        def columns_between(start: int, end: int) -> list[Column]:
            rows = [(result.time_ns, result.trigger, result.target, *result.values) for result in results[start:end]]
            return [Column.of(*each) for each in zip(types, zip(*rows, strict=True), strict=True)]

        self.emit_columns(query, 0, len(results), columns_between)

    def emit_columns(self, query: Query, start: int, end: int, between: Callable[[int, int], list[Column]]) -> None:
        """Sends a range of rows, for an engine that has its results by column.

        `between` gives the times, triggers, targets and values of a range. It is asked for halves where
        one call cannot carry the whole.
        """
        if start == end or not query.emit:
            return
        with ENCODING.running():
            table = encode(query, between(start, end))
        if len(table) <= MOST_EMIT_BYTES or end - start == 1:
            self._send(table)
        else:
            middle = (start + end) // 2
            self.emit_columns(query, start, middle, between)
            self.emit_columns(query, middle, end, between)


def encode(query: Query, columns: list[Column]) -> bytes:
    lines = [stamp.data for stamp in columns[:3]]
    for column in columns[3:]:
        header = memoryview(struct.pack("<II", column.type, column.bitmap is not None))
        lines += [line for line in (header, column.bitmap, column.offsets, column.data) if line is not None]
    body = b"".join(part for line in lines for part in (line, memoryview(bytes(-len(line) % 8))))
    return struct.pack("<4I", query.id, columns[0].rows, len(query.columns), 16 + len(body)) + body
