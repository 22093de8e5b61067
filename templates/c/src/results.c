#include "results.h"

#include <string.h>

#include "contract.h"
#include "layout.h"
#include "memory.h"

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
