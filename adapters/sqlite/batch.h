// Reads a batch into the streams' tables.
#pragma once

#include <stdint.h>

// Gives the batch's watermark.
int64_t batch_insert(const uint8_t *batch);
