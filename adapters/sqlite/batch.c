#include "batch.h"

#include <stdlib.h>

#include "layout.h"
#include "stream.h"

typedef struct {
    uint32_t type;
    const uint64_t *bitmap;
    const uint32_t *offsets;
    const void *values;
} Column;

static const void *take(const uint8_t **cursor, size_t size_bytes) {
    const void *line = *cursor;
    *cursor += padded(size_bytes);
    return line;
}

static Column take_column(const uint8_t **cursor, size_t rows) {
    const uint32_t *head = take(cursor, 8);
    Column column = {.type = head[0]};
    if (head[1]) column.bitmap = take(cursor, bitmap_bytes(rows));
    if (column.type == QUERIES_VALUE_TYPE_TEXT) {
        column.offsets = take(cursor, (rows + 1) * 4);
        column.values = take(cursor, column.offsets[rows]);
    } else {
        column.values = take(cursor, column.type == QUERIES_VALUE_TYPE_BOOLEAN ? rows : rows * 8);
    }
    return column;
}

static int bind_cell(sqlite3_stmt *insert, int place, const Column *column, size_t row) {
    if (column->bitmap && !(column->bitmap[row / 64] >> (row % 64) & 1)) {
        return sqlite3_bind_null(insert, place);
    }
    switch (column->type) {
    case QUERIES_VALUE_TYPE_INT:
        return sqlite3_bind_int64(insert, place, ((const int64_t *)column->values)[row]);
    case QUERIES_VALUE_TYPE_FLOAT:
        return sqlite3_bind_double(insert, place, ((const double *)column->values)[row]);
    case QUERIES_VALUE_TYPE_BOOLEAN:
        return sqlite3_bind_int(insert, place, ((const uint8_t *)column->values)[row]);
    case QUERIES_VALUE_TYPE_TEXT:
        return sqlite3_bind_text(insert, place, (const char *)column->values + column->offsets[row],
                                 (int)(column->offsets[row + 1] - column->offsets[row]),
                                 SQLITE_STATIC);
    default: fail("a column of an unknown type");
    }
}

static bool is_sorted(const int64_t *times_ns, size_t rows) {
    for (size_t row = 1; row < rows; row++) {
        if (times_ns[row] < times_ns[row - 1]) return false;
    }
    return true;
}

static void insert_table(Stream *stream, const uint8_t *cursor, size_t rows, int64_t watermark_ns) {
    const int64_t *times_ns = take(&cursor, rows * 8);
    const int64_t *ids = take(&cursor, rows * 8);
    Column *columns = resize(NULL, stream->fields, sizeof *columns);
    for (size_t field = 0; field < stream->fields; field++) {
        columns[field] = take_column(&cursor, rows);
    }
    bool is_in_order = stream->waiting == 0 && is_sorted(times_ns, rows);
    for (size_t row = 0; row < rows; row++) {
        sqlite3_stmt *insert = stream_insert(stream, is_in_order && times_ns[row] <= watermark_ns);
        check(sqlite3_bind_int64(insert, 1 + COLUMN_TIME, times_ns[row]));
        check(sqlite3_bind_int64(insert, 1 + COLUMN_TRIGGER, ids[row]));
        check(sqlite3_bind_int64(insert, 1 + COLUMN_TARGET, ids[row]));
        for (size_t field = 0; field < stream->fields; field++) {
            check(bind_cell(insert, 1 + STAMP_COLUMNS + (int)field, &columns[field], row));
        }
        run(insert);
    }
    free(columns);
}

int64_t batch_insert(const uint8_t *batch) {
    int64_t watermark_ns = ((const int64_t *)take(&batch, 16))[1];
    const uint32_t *counts = take(&batch, 8);
    take(&batch, counts[0] * 4);
    for (uint32_t table = 0; table < counts[1]; table++) {
        const uint8_t *cursor = batch;
        const uint32_t *head = take(&cursor, 16);
        Stream *stream = stream_of((queries_source_t){QUERIES_SOURCE_RAW, {.raw = head[0]}});
        if (stream->readers) insert_table(stream, cursor, head[1], watermark_ns);
        batch += head[3];
    }
    return watermark_ns;
}
