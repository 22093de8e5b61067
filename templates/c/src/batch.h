// Reads a batch in place.
#pragma once

#include "queries.h"

struct column {
    enum value_type type;
    // NULL when no row is null.
    const uint64_t *bitmap;
    // For text, the offsets into `text`.
    const void *values;
    const char *text;
};

// A batch's events of one stream. It points into the batch.
struct table {
    uint32_t stream;
    uint32_t rows;
    const int64_t *times_ns;
    const uint64_t *ids;
    struct column *columns;
};

struct batch {
    int64_t watermark_ns;
    uint32_t tables_left;
    const uint8_t *at;
};

struct batch read_batch(const uint8_t *bytes);

// Moves `table`, which starts as zeros, to the next one. After the last, it frees what `table`
// holds and gives false.
bool next_table(struct batch *batch, struct table *table);

struct value column_value(const struct column *column, uint32_t row);
