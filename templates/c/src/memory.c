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
    } else if (operation->tag == OPERATION_CALL) {
        free_text(operation->call.function);
        free(operation->call.arguments.items);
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

static void free_row_pattern(const struct row_pattern *pattern) {
    for (size_t place = 0; place < pattern->variables.length; place++) {
        free_text(pattern->variables.items[place].name);
    }
    for (size_t place = 0; place < pattern->terms.length; place++) {
        const struct term *term = &pattern->terms.items[place];
        if (term->tag == TERM_SEQUENCE || term->tag == TERM_ALTERNATIVES) {
            free((term->tag == TERM_SEQUENCE ? term->sequence : term->alternatives).items);
        }
    }
    free(pattern->partition_by.items);
    free(pattern->variables.items);
    free(pattern->terms.items);
    free(pattern->measures.items);
    free(pattern->items.items);
}

static void free_branch(const struct branch *branch) {
    if (branch->throttle.is_some) {
        free(branch->throttle.value.by.items);
    }
    free(branch->items.items);
}

static void free_top(const struct top *top) {
    free(top->order_by.items);
    free(top->by.items);
}

static void free_body(const struct body *body) {
    if (body->tag == BODY_SELECT) {
        for (size_t place = 0; place < body->select.length; place++) {
            free_branch(&body->select.items[place]);
        }
        free(body->select.items);
    } else if (body->tag == BODY_WINDOW) {
        if (body->window.top.is_some) {
            free_top(&body->window.top.value);
        }
        free(body->window.group_by.items);
        free(body->window.items.items);
    } else if (body->tag == BODY_JOIN) {
        free(body->join.items.items);
    } else if (body->tag == BODY_PATTERN) {
        free_pattern(&body->pattern);
    } else if (body->tag == BODY_RANKING) {
        free_top(&body->ranking.top);
        free(body->ranking.items.items);
    } else {
        free_row_pattern(&body->row_pattern);
    }
}

void free_query(struct query *query) {
    for (size_t place = 0; place < query->columns.length; place++) {
        free_text(query->columns.items[place].name);
    }
    for (size_t place = 0; place < query->nodes.length; place++) {
        free_operation(&query->nodes.items[place].operation);
    }
    for (size_t place = 0; place < query->aggregates.length; place++) {
        free_text(query->aggregates.items[place].function);
        free(query->aggregates.items[place].arguments.items);
    }
    if (query->own_text.is_some) {
        free_text(query->own_text.value);
    }
    free_body(&query->body);
    free_text(query->name);
    free_text(query->text);
    free(query->columns.items);
    free(query->nodes.items);
    free(query->aggregates.items);
    free(query);
}
