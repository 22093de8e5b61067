#pragma once

#include "queries.h"

// Logs the reason, which the host then shows, and traps.
_Noreturn void fail(const char *reason);

// As realloc, but it never gives NULL.
void *resize(void *block, size_t size);

void free_query(struct query *query);
