#include "memory.h"

#include <stdlib.h>
#include <string.h>

#include "contract.h"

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

static void free_text(struct text text) {
    free((char *)text.bytes);
}

static void free_operation(const struct operation *operation) {
    if (operation->tag == OPERATION_LITERAL && operation->literal.tag == VALUE_TEXT) {
        free_text(operation->literal.text);
    } else if (operation->tag == OPERATION_PREVIOUS) {
        free(operation->previous.items);
    } else if (operation->tag == OPERATION_IN_LIST) {
        free(operation->in_list.items.items);
    } else if (operation->tag == OPERATION_CASE_WHEN) {
        free(operation->case_when.arms.items);
    } else if (operation->tag == OPERATION_COALESCE) {
        free(operation->coalesce.items);
    }
}

static void free_pattern(const struct pattern *pattern) {
    for (size_t place = 0; place < pattern->atoms.length; place++) {
        free(pattern->atoms.items[place].partition_by.items);
    }
    for (size_t place = 0; place < pattern->steps.length; place++) {
        const struct step *step = &pattern->steps.items[place];
        free(step->guards.items);
        if (step->shape.tag != SHAPE_REPEAT) {
            free((step->shape.tag == SHAPE_ALL_OF ? step->shape.all_of : step->shape.one_of).items);
        }
    }
    free(pattern->atoms.items);
    free(pattern->steps.items);
    free(pattern->absent.items);
    free(pattern->items.items);
}

static void free_body(const struct body *body) {
    if (body->tag == BODY_SELECT) {
        for (size_t place = 0; place < body->select.length; place++) {
            free(body->select.items[place].items.items);
        }
        free(body->select.items);
    } else if (body->tag == BODY_WINDOW) {
        free(body->window.group_by.items);
        free(body->window.items.items);
    } else if (body->tag == BODY_JOIN) {
        free(body->join.items.items);
    } else {
        free_pattern(&body->pattern);
    }
}

void free_query(struct query *query) {
    for (size_t place = 0; place < query->columns.length; place++) {
        free_text(query->columns.items[place].name);
    }
    for (size_t place = 0; place < query->nodes.length; place++) {
        free_operation(&query->nodes.items[place].operation);
    }
    free_body(&query->body);
    free_text(query->name);
    free_text(query->text);
    free(query->columns.items);
    free(query->nodes.items);
    free(query->aggregates.items);
    free(query);
}
