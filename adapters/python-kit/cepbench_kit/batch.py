"""Batches of events, by column or by event. The contract's engine.wit gives the layout."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from .query import ValueType
from .stopwatch import DECODING

Value = int | float | str | bool | None

FORMATS = {ValueType.INT: "q", ValueType.FLOAT: "d", ValueType.BOOLEAN: "?"}


class Event(NamedTuple):
    """Events sort in the order in which queries see them."""

    time_ns: int
    id: int
    stream: int
    fields: Sequence[Value]


@dataclass(frozen=True)
class Column:
    """Its buffers are Arrow's, except that a boolean takes a byte."""

    type: ValueType
    rows: int
    bitmap: memoryview | None
    data: memoryview
    offsets: memoryview | None = None

    @staticmethod
    def of(value_type: ValueType, values: Sequence[Value]) -> "Column":
        rows = len(values)
        bitmap = None
        if None in values:
            bits = "".join("0" if value is None else "1" for value in reversed(values))
            bitmap = memoryview(int(bits, 2).to_bytes((rows + 7) // 8, "little"))
        if value_type is not ValueType.TEXT:
            numbers = (0 if value is None else value for value in values)
            return Column(value_type, rows, bitmap, memoryview(struct.pack(f"<{rows}{FORMATS[value_type]}", *numbers)))
        texts = [value.encode() if isinstance(value, str) else b"" for value in values]
        offsets = struct.pack(f"<{rows + 1}I", 0, *accumulate(map(len, texts)))
        return Column(value_type, rows, bitmap, memoryview(b"".join(texts)), memoryview(offsets))

    def values(self) -> Sequence[Value]:
        values: Sequence[Value]
        if self.offsets is None:
            values = struct.unpack(f"<{self.rows}{FORMATS[self.type]}", self.data)
        else:
            offsets = struct.unpack(f"<{self.rows + 1}I", self.offsets)
            values = [str(self.data[start:end], "utf-8") for start, end in pairwise(offsets)]
        if (bitmap := self.bitmap) is None:
            return values
        return [value if bitmap[row // 8] >> row % 8 & 1 else None for row, value in enumerate(values)]


@dataclass(frozen=True)
class Table:
    """One stream's events in a batch, in arrival order."""

    stream: int
    times: Column
    ids: Column
    columns: list[Column]

    def events(self) -> list[Event]:
        with DECODING.running():
            times, ids = (struct.unpack(f"<{line.rows}q", line.data) for line in (self.times, self.ids))
            rows = zip(times, ids, *(column.values() for column in self.columns), strict=True)
            return [Event(row[0], row[1], self.stream, row[2:]) for row in rows]


class Batch:
    def __init__(self, data: bytes) -> None:
        self._data = memoryview(data)
        self._at = 0
        _first_id, watermark_ns, events, tables = struct.unpack("<QqII", self._line(24))
        self.watermark_ns: int = watermark_ns
        self._line(4 * events)  # The order of arrival, which the ids give too.
        self.tables = [self._table() for _ in range(tables)]

    def _line(self, size: int) -> memoryview:
        """The next line of the layout, which is padded to a multiple of 8 bytes."""
        line = self._data[self._at : self._at + size]
        self._at += size + -size % 8
        return line

    def _table(self) -> Table:
        stream, rows, columns, _size = struct.unpack("<4I", self._line(16))
        times, ids = (Column(ValueType.INT, rows, None, self._line(8 * rows)) for _ in range(2))
        return Table(stream, times, ids, [self._column(rows) for _ in range(columns)])

    def _column(self, rows: int) -> Column:
        type_number, has_bitmap = struct.unpack("<II", self._line(8))
        value_type = ValueType(type_number)
        bitmap = self._line((rows + 7) // 8) if has_bitmap else None
        if value_type is not ValueType.TEXT:
            return Column(value_type, rows, bitmap, self._line(rows * struct.calcsize(FORMATS[value_type])))
        offsets = self._line(4 * (rows + 1))
        return Column(value_type, rows, bitmap, self._line(int.from_bytes(offsets[-4:], "little")), offsets)
