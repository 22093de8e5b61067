#pragma once

#include "batch.h"

// An event, and the nodes of the query that looks at it.
struct scope {
    const struct node *nodes;
    const struct table *table;
    uint32_t row;
};

// The value of an expression. Its text may be in scratch memory.
struct value evaluate(const struct scope *scope, uint32_t expression);

bool is_true(struct value value);
