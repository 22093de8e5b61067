#include "memory.h"

#include <stdlib.h>
#include <string.h>

#include "contract.h"

struct scratch {
    struct scratch *earlier;
    char bytes[];
};

static struct scratch *latest_scratch;

void fail(const char *reason) {
    host_log(reason, strlen(reason));
    abort();
}

void *resize(void *block, size_t size) {
    void *moved = realloc(block, size > 0 ? size : 1);
    if (moved == NULL) {
        fail("out of memory");
    }
    return moved;
}

// The host calls this for room to put a call's arguments in. Malloc's alignment suits every type.
__attribute__((export_name("cabi_realloc"))) void *cabi_realloc(void *block, size_t old_size,
                                                                size_t alignment, size_t size) {
    (void)old_size, (void)alignment;
    return resize(block, size);
}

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

static void free_text(struct text text) {
    free((char *)text.bytes);
}

static void free_operation(const struct operation *operation) {
    if (operation->tag == OPERATION_LITERAL && operation->literal.tag == VALUE_TEXT) {
        free_text(operation->literal.text);
    } else if (operation->tag == OPERATION_IN_LIST) {
        free(operation->in_list.items.items);
    } else if (operation->tag == OPERATION_CASE_WHEN) {
        free(operation->case_when.arms.items);
    } else if (operation->tag == OPERATION_COALESCE) {
        free(operation->coalesce.items);
    }
}

void free_select(struct query *query) {
    for (size_t place = 0; place < query->columns.length; place++) {
        free_text(query->columns.items[place].name);
    }
    for (size_t place = 0; place < query->nodes.length; place++) {
        free_operation(&query->nodes.items[place].operation);
    }
    for (size_t place = 0; place < query->body.select.length; place++) {
        free(query->body.select.items[place].items.items);
    }
    free_text(query->name);
    free_text(query->text);
    free(query->columns.items);
    free(query->nodes.items);
    free(query->aggregates.items);
    free(query->body.select.items);
    free(query);
}
