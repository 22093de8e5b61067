"""Moves columns between the kit and Arrow, which lay them out alike."""

import pyarrow as pa

from cepbench_kit import Column, ValueType

TYPES = {
    ValueType.INT: pa.int64(),
    ValueType.FLOAT: pa.float64(),
    ValueType.TEXT: pa.string(),
    ValueType.BOOLEAN: pa.bool_(),
}


def to_arrow(column: Column) -> pa.Array:
    lines = [column.bitmap, column.data] if column.offsets is None else [column.bitmap, column.offsets, column.data]
    buffers = [None if line is None else pa.py_buffer(line) for line in lines]
    if column.type is ValueType.BOOLEAN:
        return pa.Array.from_buffers(pa.uint8(), column.rows, buffers).cast(pa.bool_())
    return pa.Array.from_buffers(TYPES[column.type], column.rows, buffers)


def from_arrow(value_type: ValueType, values: pa.Array) -> Column:
    # A copy starts at the start of its buffers, which a slice does not.
    values = pa.concat_arrays([values.cast(pa.uint8()) if value_type is ValueType.BOOLEAN else values])
    rows = len(values)
    buffers = [memoryview(buffer or b"").cast("B") for buffer in values.buffers()]
    bitmap = buffers[0][: (rows + 7) // 8] if values.null_count else None
    if value_type is not ValueType.TEXT:
        return Column(value_type, rows, bitmap, buffers[1][: rows * values.type.byte_width])
    offsets = buffers[1][: 4 * (rows + 1)]
    return Column(value_type, rows, bitmap, buffers[2][: int.from_bytes(offsets[-4:], "little")], offsets)
