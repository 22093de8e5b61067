"""Reads batches and writes results, in the layouts of engine.wit."""

import struct
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from wit_world.imports import host
from wit_world.imports.queries import Query, ValueType

Value = int | float | str | bool | None

MOST_EMIT_BYTES = 16 << 20
NO_TRIGGER = (1 << 64) - 1
FORMATS = {ValueType.INT: "q", ValueType.FLOAT: "d", ValueType.BOOLEAN: "?"}


class Event(NamedTuple):
    time_ns: int
    id: int
    fields: Sequence[Value]


class Batch(NamedTuple):
    watermark_ns: int
    events_by_stream: dict[int, list[Event]]


class Result(NamedTuple):
    time_ns: int
    trigger: int | None
    target: int
    values: Sequence[Value]


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def line(self, layout: str) -> tuple[Any, ...]:
        """The next line of a layout, which starts at a multiple of 8 bytes."""
        values = struct.unpack_from("<" + layout, self.data, self.at)
        self.at += (struct.calcsize("<" + layout) + 7) // 8 * 8
        return values

    def column(self, rows: int) -> Sequence[Value]:
        type_number, has_bitmap = self.line("II")
        value_type = ValueType(type_number)
        bitmap = self.line(f"{(rows + 63) // 64}Q") if has_bitmap else None
        values: Sequence[Value]
        if value_type is ValueType.TEXT:
            offsets = self.line(f"{rows + 1}I")
            (text,) = self.line(f"{offsets[-1]}s")
            values = [text[start:end].decode() for start, end in pairwise(offsets)]
        else:
            values = self.line(f"{rows}{FORMATS[value_type]}")
        if bitmap is None:
            return values
        return [values[row] if bitmap[row // 64] >> row % 64 & 1 else None for row in range(rows)]


def read_batch(data: bytes) -> Batch:
    reader = Reader(data)
    _first_id, watermark_ns, events, tables = reader.line("QqII")
    reader.line(f"{4 * events}x")  # The order of arrival, which the ids give too.
    batch = Batch(watermark_ns, {})
    for _ in range(tables):
        stream, rows, column_count, _size = reader.line("IIII")
        times, ids = reader.line(f"{rows}q"), reader.line(f"{rows}Q")
        columns = [reader.column(rows) for _ in range(column_count)]
        batch.events_by_stream[stream] = [
            Event(row[0], row[1], row[2:]) for row in zip(times, ids, *columns, strict=True)
        ]
    return batch


def pack(code: str, values: Sequence[Value]) -> bytes:
    return pad(struct.pack(f"<{len(values)}{code}", *values))


def pad(line: bytes) -> bytes:
    return line + bytes(-len(line) % 8)


def write_column(value_type: ValueType, values: list[Value]) -> bytes:
    has_bitmap = None in values
    lines = [pack("I", [value_type.value, has_bitmap])]
    if has_bitmap:
        bitmap = bytearray((len(values) + 7) // 8)
        for row, value in enumerate(values):
            bitmap[row // 8] |= (value is not None) << row % 8
        lines.append(pad(bytes(bitmap)))
    if value_type is ValueType.TEXT:
        texts = [value.encode() if isinstance(value, str) else b"" for value in values]
        lines += [pack("I", [0, *accumulate(map(len, texts))]), pad(b"".join(texts))]
    else:
        lines.append(pack(FORMATS[value_type], [0 if each is None else each for each in values]))
    return b"".join(lines)


def emit(query: Query, results: list[Result]) -> None:
    """Sends the results as one table, or as several if one call cannot carry them."""
    if not results:
        return
    lines = [
        pack("q", [result.time_ns for result in results]),
        pack("Q", [NO_TRIGGER if result.trigger is None else result.trigger for result in results]),
        pack("Q", [result.target for result in results]),
    ]
    for place, column in enumerate(query.columns):
        lines.append(write_column(column.value_type, [result.values[place] for result in results]))
    size = 16 + sum(map(len, lines))
    if size <= MOST_EMIT_BYTES or len(results) == 1:
        host.emit(b"".join([pack("I", [query.id, len(results), len(query.columns), size]), *lines]))
    else:
        emit(query, results[: len(results) // 2])
        emit(query, results[len(results) // 2 :])
