// Inserts events into their streams' tables.
#pragma once

#include "batch.h"

void insert_table(const struct table *table, int64_t watermark_ns);
