#include "coverage.h"

#include <string.h>

#define NO_SQL_FOR(what) "the adapter has no SQL for " what

AggregateFunction aggregate_function(struct aggregate aggregate) {
    static const char *const names[FUNCTION_UNKNOWN] = {
        "count", "count_distinct", "sum", "avg", "min", "max", "first", "last"};
    struct text name = aggregate.function;
    for (AggregateFunction each = 0; each < FUNCTION_UNKNOWN; each++) {
        bool has_length = strlen(names[each]) == name.length;
        if (has_length && memcmp(names[each], name.bytes, name.length) == 0) return each;
    }
    return FUNCTION_UNKNOWN;
}

static bool reads_event(const struct query *query, uint32_t expr);

static bool any_reads_event(const struct query *query, struct numbers exprs) {
    for (size_t place = 0; place < exprs.length; place++) {
        if (reads_event(query, exprs.items[place])) return true;
    }
    return false;
}

static bool case_reads_event(const struct query *query, struct case_when node) {
    for (size_t place = 0; place < node.arms.length; place++) {
        struct case_arm arm = node.arms.items[place];
        if (reads_event(query, arm.condition) || reads_event(query, arm.outcome)) return true;
    }
    return reads_event(query, node.otherwise);
}

static bool reads_event(const struct query *query, uint32_t expr) {
    const struct operation *node = &query->nodes.items[expr].operation;
    switch (node->tag) {
    case OPERATION_CURRENT: return true;
    case OPERATION_UNARY: return reads_event(query, node->unary.operand);
    case OPERATION_BINARY:
        return reads_event(query, node->binary.left) || reads_event(query, node->binary.right);
    case OPERATION_IN_LIST:
        return reads_event(query, node->in_list.needle) ||
               any_reads_event(query, node->in_list.items);
    case OPERATION_CASE_WHEN: return case_reads_event(query, node->case_when);
    case OPERATION_COALESCE: return any_reads_event(query, node->coalesce);
    default: return false;
    }
}

static const char *reason_in_window(const struct query *query, const struct window *window) {
    if (window->span.tag == SPAN_RUNNING) return NO_SQL_FOR("running windows");
    const struct top *top = &window->top.value;
    if (window->top.is_some && (top->order_by.length > 1 || top->with_ties || top->by.length)) {
        return NO_SQL_FOR("a LIMIT with several keys, ties or lists");
    }
    if (any_reads_event(query, window->items) ||
        (window->having.is_some && reads_event(query, window->having.value))) {
        return NO_SQL_FOR("a field outside an aggregate");
    }
    for (size_t place = 0; place < query->aggregates.length; place++) {
        struct aggregate aggregate = query->aggregates.items[place];
        if (aggregate_function(aggregate) == FUNCTION_UNKNOWN) return NO_SQL_FOR("this aggregate");
        if (aggregate.filter.is_some) return NO_SQL_FOR("FILTER");
    }
    return NULL;
}

static const char *reason_in_body(const struct query *query) {
    const struct body *body = &query->body;
    switch (body->tag) {
    case BODY_SELECT:
        for (size_t place = 0; place < body->select.length; place++) {
            if (body->select.items[place].throttle.is_some) return NO_SQL_FOR("THROTTLE");
        }
        return NULL;
    case BODY_WINDOW: return reason_in_window(query, &body->window);
    case BODY_JOIN: return body->join.outer.is_some ? NO_SQL_FOR("outer joins") : NULL;
    case BODY_RANKING: return NO_SQL_FOR("ranking a window's events");
    default: return "SQLite has no pattern matching";
    }
}

const char *reason_to_decline(const struct query *query) {
    const char *reason = reason_in_body(query);
    if (reason) return reason;
    for (size_t place = 0; place < query->nodes.length; place++) {
        uint8_t tag = query->nodes.items[place].operation.tag;
        if (tag == OPERATION_CALL || tag == OPERATION_ROW_NUMBER)
            return NO_SQL_FOR("this function");
    }
    return NULL;
}
