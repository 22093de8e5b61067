#pragma once

#include "queries.h"

// Logs the reason, which the host then shows, and traps.
_Noreturn void fail(const char *reason);

// As realloc, but it never gives NULL.
void *resize(void *block, size_t size);

// Memory that lasts until the next `scratch_clear`.
char *scratch_allocate(size_t size);
void scratch_clear(void);

// Frees a query whose body is a select.
void free_select(struct query *query);
