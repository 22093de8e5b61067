#include "layout.h"

#include <stdlib.h>
#include <string.h>

#include "contract.h"
#include "memory.h"

static size_t padded(size_t size) {
    return (size + 7) / 8 * 8;
}

static size_t bitmap_size(size_t rows) {
    return (rows + 63) / 64 * sizeof(uint64_t);
}

// The size of a column's values or, for text, of its offsets.
static size_t values_size(enum value_type type, size_t rows) {
    if (type == TYPE_TEXT) {
        return (rows + 1) * sizeof(uint32_t);
    }
    return type == TYPE_BOOLEAN ? rows : rows * sizeof(uint64_t);
}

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

void read_batch(const uint8_t *batch, void (*visit)(const struct table *)) {
    const uint8_t *at = batch;
    take(&at, sizeof(uint64_t)); // The first id.
    take(&at, sizeof(int64_t));  // The watermark.
    const uint32_t *counts = take(&at, 2 * sizeof(uint32_t));
    take(&at, counts[0] * sizeof(uint32_t)); // The order of arrival.
    for (uint32_t place = 0; place < counts[1]; place++) {
        const uint32_t *header = take(&at, 4 * sizeof(uint32_t));
        struct table table = {.stream = header[0], .rows = header[1]};
        table.times_ns = take(&at, table.rows * sizeof(int64_t));
        table.ids = take(&at, table.rows * sizeof(uint64_t));
        table.columns = resize(NULL, header[2] * sizeof(struct column));
        for (uint32_t column = 0; column < header[2]; column++) {
            table.columns[column] = read_column(&at, table.rows);
        }
        visit(&table);
        free(table.columns);
    }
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

// The table being written. Places in it are offsets, since it moves as it grows.
static struct {
    uint8_t *bytes;
    size_t size, capacity;
    uint32_t rows;
    // Of the column being written.
    enum value_type type;
    uint32_t row;
    size_t bitmap_at, values_at, text_at;
} out;

// Adds zeros, and gives their offset.
static size_t extend(size_t size) {
    size_t at = out.size;
    out.size += size;
    if (out.size > out.capacity) {
        out.capacity = 2 * out.size;
        out.bytes = resize(out.bytes, out.capacity);
    }
    memset(out.bytes + at, 0, size);
    return at;
}

static size_t add_line(size_t size) {
    extend(padded(out.size) - out.size);
    return extend(padded(size));
}

static void put(size_t at, const void *data, size_t size) {
    memcpy(out.bytes + at, data, size);
}

void results_begin(const struct query *query, const struct table *events, const uint32_t *rows,
                   uint32_t count) {
    uint32_t header[4] = {query->id, count, query->columns.length, 0};
    out.size = 0;
    out.rows = count;
    put(extend(sizeof header), header, sizeof header);
    size_t stamps_at = add_line(3 * count * sizeof(uint64_t));
    uint64_t *times = (uint64_t *)(out.bytes + stamps_at);
    uint64_t *triggers = times + count, *targets = triggers + count;
    for (uint32_t place = 0; place < count; place++) {
        times[place] = events->times_ns[rows[place]];
        triggers[place] = targets[place] = events->ids[rows[place]];
    }
}

void results_column(enum value_type type) {
    uint32_t header[2] = {type, 1};
    put(add_line(sizeof header), header, sizeof header);
    out.type = type;
    out.row = 0;
    out.bitmap_at = add_line(bitmap_size(out.rows));
    out.values_at = add_line(values_size(type, out.rows));
    out.text_at = out.size;
}

void results_value(struct value value) {
    uint32_t row = out.row++;
    if (value.tag != VALUE_NULL) {
        out.bytes[out.bitmap_at + row / 8] |= 1 << row % 8;
    }
    if (value.tag == VALUE_INT || value.tag == VALUE_FLOAT) {
        put(out.values_at + row * sizeof(int64_t), &value.integer, sizeof(int64_t));
    } else if (value.tag == VALUE_BOOLEAN) {
        out.bytes[out.values_at + row] = value.boolean;
    } else if (value.tag == VALUE_TEXT && out.size <= MOST_EMIT_BYTES) {
        put(extend(value.text.length), value.text.bytes, value.text.length);
    }
    if (out.type == TYPE_TEXT) {
        uint32_t end = out.size - out.text_at;
        put(out.values_at + (row + 1) * sizeof end, &end, sizeof end);
    }
}

bool results_emit(void) {
    add_line(0);
    uint32_t size = out.size;
    if (size > MOST_EMIT_BYTES) {
        return false;
    }
    put(3 * sizeof size, &size, sizeof size);
    host_emit(out.bytes, size);
    return true;
}
