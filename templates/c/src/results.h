// Writes and emits a table of results.
#pragma once

#include "batch.h"

// A table is written in this order: `results_begin`, then for each column
// `results_column` and a `results_value` for each row, and then `results_emit`.
//
// The results are those of a select: each has the time and id of one of the `rows` of `events`.
void results_begin(const struct query *query, const struct table *events, const uint32_t *rows,
                   uint32_t count);
void results_column(enum value_type type);
void results_value(struct value value);
// Gives false, and emits nothing, if the table is too large for one call.
bool results_emit(void);
