// Which queries the adapter states as SQL.
#pragma once

#include "queries.h"

typedef enum {
    FUNCTION_COUNT,
    FUNCTION_COUNT_DISTINCT,
    FUNCTION_SUM,
    FUNCTION_AVG,
    FUNCTION_MIN,
    FUNCTION_MAX,
    FUNCTION_FIRST,
    FUNCTION_LAST,
    FUNCTION_UNKNOWN
} AggregateFunction;

AggregateFunction aggregate_function(struct aggregate aggregate);

// NULL for a query that the adapter can state.
const char *reason_to_decline(const struct query *query);
