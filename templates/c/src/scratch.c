#include "scratch.h"

#include <stdlib.h>

#include "memory.h"

struct scratch {
    struct scratch *earlier;
    char bytes[];
};

static struct scratch *latest_scratch;

char *scratch_allocate(size_t size) {
    struct scratch *scratch = resize(NULL, sizeof *scratch + size);
    scratch->earlier = latest_scratch;
    latest_scratch = scratch;
    return scratch->bytes;
}

void scratch_clear(void) {
    while (latest_scratch != NULL) {
        struct scratch *earlier = latest_scratch->earlier;
        free(latest_scratch);
        latest_scratch = earlier;
    }
}
