// Memory for the texts that expressions make.
#pragma once

#include <stddef.h>

// Memory that lasts until the next `scratch_clear`.
char *scratch_allocate(size_t size);
void scratch_clear(void);
