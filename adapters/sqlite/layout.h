// What batches and tables of results share in their layout; see wit/0.1.0/engine.wit.
#pragma once

#include <stddef.h>

// Every line starts at a multiple of 8 bytes.
static inline size_t padded(size_t size_bytes) { return (size_bytes + 7) / 8 * 8; }

static inline size_t bitmap_bytes(size_t rows) { return (rows + 63) / 64 * 8; }
