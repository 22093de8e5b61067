#include "batch.h"

#include <stdlib.h>

#include "layout.h"
#include "memory.h"

// Gives one line of a layout, and moves past it.
static const void *take(const uint8_t **at, size_t size) {
    const uint8_t *line = *at;
    *at += padded(size);
    return line;
}

static struct column read_column(const uint8_t **at, uint32_t rows) {
    const uint32_t *header = take(at, 2 * sizeof(uint32_t));
    struct column column = {.type = header[0]};
    column.bitmap = header[1] ? take(at, bitmap_size(rows)) : NULL;
    column.values = take(at, values_size(column.type, rows));
    if (column.type == TYPE_TEXT) {
        column.text = take(at, ((const uint32_t *)column.values)[rows]);
    }
    return column;
}

struct batch read_batch(const uint8_t *bytes) {
    take(&bytes, sizeof(uint64_t)); // The first id.
    const int64_t *watermark_ns = take(&bytes, sizeof(int64_t));
    const uint32_t *counts = take(&bytes, 2 * sizeof(uint32_t));
    take(&bytes, counts[0] * sizeof(uint32_t)); // The order of arrival, which the ids give too.
    return (struct batch){*watermark_ns, counts[1], bytes};
}

bool next_table(struct batch *batch, struct table *table) {
    if (batch->tables_left == 0) {
        free(table->columns);
        return false;
    }
    batch->tables_left--;
    const uint32_t *header = take(&batch->at, 4 * sizeof(uint32_t));
    table->stream = header[0];
    table->rows = header[1];
    table->times_ns = take(&batch->at, table->rows * sizeof(int64_t));
    table->ids = take(&batch->at, table->rows * sizeof(uint64_t));
    table->columns = resize(table->columns, header[2] * sizeof(struct column));
    for (uint32_t column = 0; column < header[2]; column++) {
        table->columns[column] = read_column(&batch->at, table->rows);
    }
    return true;
}

struct value column_value(const struct column *column, uint32_t row) {
    if (column->bitmap != NULL && !(column->bitmap[row / 64] >> row % 64 & 1)) {
        return (struct value){.tag = VALUE_NULL};
    }
    switch (column->type) {
    case TYPE_INT:
        return (struct value){VALUE_INT, .integer = ((const int64_t *)column->values)[row]};
    case TYPE_FLOAT:
        return (struct value){VALUE_FLOAT, .real = ((const double *)column->values)[row]};
    case TYPE_BOOLEAN:
        return (struct value){VALUE_BOOLEAN, .boolean = ((const uint8_t *)column->values)[row]};
    case TYPE_TEXT:
        break;
    }
    const uint32_t *offsets = column->values;
    struct text text = {column->text + offsets[row], offsets[row + 1] - offsets[row]};
    return (struct value){VALUE_TEXT, .text = text};
}
