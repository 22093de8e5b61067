// What batches and results share in their layouts, which engine.wit gives.
#pragma once

#include "queries.h"

static inline size_t padded(size_t size) {
    return (size + 7) / 8 * 8;
}

static inline size_t bitmap_size(size_t rows) {
    return (rows + 63) / 64 * sizeof(uint64_t);
}

// The size of a column's values or, for text, of its offsets.
static inline size_t values_size(enum value_type type, size_t rows) {
    if (type == TYPE_TEXT) {
        return (rows + 1) * sizeof(uint32_t);
    }
    return type == TYPE_BOOLEAN ? rows : rows * sizeof(uint64_t);
}
