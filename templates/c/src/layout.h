// Reads batches and writes results, in the layouts of engine.wit.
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

// Calls `visit` with each table of a batch.
void read_batch(const uint8_t *batch, void (*visit)(const struct table *));

struct value column_value(const struct column *column, uint32_t row);

// A table of results is written in this order: `results_begin`, then for each column
// `results_column` and a `results_value` for each row, and then `results_emit`.
//
// The results are those of a select: each has the time and id of one of the `rows` of `events`.
void results_begin(const struct query *query, const struct table *events, const uint32_t *rows,
                   uint32_t count);
void results_column(enum value_type type);
void results_value(struct value value);
// Gives false, and emits nothing, if the table is too large for one call.
bool results_emit(void);
