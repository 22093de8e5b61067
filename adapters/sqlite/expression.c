#include "expression.h"

#include <stdlib.h>

#include "coverage.h"

// In these forms, `$` stands for each operand in turn.

static const char *unary_form(enum unary_operator operator, bool is_int) {
    switch (operator) {
    case OP_NEGATE: return is_int ? "wrapping_subtract(0, $)" : "(- $)";
    case OP_NOT: return "(NOT $)";
    case OP_IS_NULL: return "($ IS NULL)";
    case OP_TO_FLOAT: return "CAST($ AS REAL)";
    case OP_ABS: return is_int ? "wrapping_abs($)" : "abs($)";
    case OP_LENGTH: return "length($)";
    case OP_ASCII_LOWER: return "lower($)";
    case OP_ASCII_UPPER: return "upper($)";
    default: fail("an unknown unary operator");
    }
}

static const char *binary_form(enum binary_operator operator, bool is_int) {
    switch (operator) {
    case OP_ADD: return is_int ? "wrapping_add($, $)" : FINITE_BEGIN "$ + $" FINITE_END;
    case OP_SUBTRACT: return is_int ? "wrapping_subtract($, $)" : FINITE_BEGIN "$ - $" FINITE_END;
    case OP_MULTIPLY: return is_int ? "wrapping_multiply($, $)" : FINITE_BEGIN "$ * $" FINITE_END;
    case OP_DIVIDE: return is_int ? "wrapping_divide($, $)" : FINITE_BEGIN "$ / $" FINITE_END;
    case OP_REMAINDER: return is_int ? "($ % $)" : "mod($, $)";
    case OP_CONCAT: return "($ || $)";
    case OP_EQUAL: return "($ = $)";
    case OP_NOT_EQUAL: return "($ <> $)";
    case OP_LESS: return "($ < $)";
    case OP_LESS_OR_EQUAL: return "($ <= $)";
    case OP_GREATER: return "($ > $)";
    case OP_GREATER_OR_EQUAL: return "($ >= $)";
    case OP_AND: return "($ AND $)";
    case OP_OR: return "($ OR $)";
    case OP_LIKE: return "($ LIKE $)";
    default: fail("an unknown binary operator");
    }
}

static void add_form(sqlite3_str *sql, const struct query *query, const char *form, uint32_t first,
                     uint32_t second) {
    for (uint32_t operand = first; *form; form++) {
        if (*form == '$') {
            add_expression(sql, query, operand);
            operand = second;
        } else {
            sqlite3_str_appendchar(sql, 1, *form);
        }
    }
}

static void add_list(sqlite3_str *sql, const struct query *query, struct numbers items) {
    add_expression(sql, query, items.items[0]);
    add_items(sql, query, (struct numbers){items.items + 1, items.length - 1});
}

static void add_attribute(sqlite3_str *sql, char row, struct attribute attribute) {
    if (attribute.tag == ATTRIBUTE_TIME) {
        sql_add(sql, "%c.t", row);
    } else {
        sql_add(sql, "%c.c%u", row, attribute.field);
    }
}

// For `first` and `last`, the window holds the key of the member that has the value.
static void add_aggregate(sqlite3_str *sql, const struct query *query, uint32_t place) {
    AggregateFunction function = aggregate_function(query->aggregates.items[place]);
    if (function == FUNCTION_FIRST || function == FUNCTION_LAST) {
        sql_add(sql, "(SELECT a%u FROM w%u WHERE n = f.v%u)", place, query->id, place);
    } else {
        sql_add(sql, "f.v%u", place);
    }
}

static void add_case(sqlite3_str *sql, const struct query *query, struct case_when choice) {
    sql_add(sql, "CASE");
    for (size_t place = 0; place < choice.arms.length; place++) {
        struct case_arm arm = choice.arms.items[place];
        add_form(sql, query, " WHEN $ THEN $", arm.condition, arm.outcome);
    }
    add_form(sql, query, " ELSE $ END", choice.otherwise, 0);
}

void add_expression(sqlite3_str *sql, const struct query *query, uint32_t expr) {
    if (sqlite3_str_length(sql) > MOST_SQL_BYTES) return;
    const struct operation *operation = &query->nodes.items[expr].operation;
    bool is_int = query->nodes.items[expr].value_type == TYPE_INT;
    switch (operation->tag) {
    case OPERATION_LITERAL: sql_add(sql, "@%u", expr); break;
    case OPERATION_CURRENT: add_attribute(sql, 'x', operation->current); break;
    case OPERATION_BOUND:
        add_attribute(sql, "lr"[operation->bound.slot], operation -> bound.attribute);
        break;
    case OPERATION_AGGREGATE: add_aggregate(sql, query, operation->aggregate); break;
    case OPERATION_GROUP_KEY: sql_add(sql, "f.k%u", operation->group_key); break;
    case OPERATION_WINDOW_START: sql_add(sql, "f.start"); break;
    case OPERATION_WINDOW_END: sql_add(sql, "(f.t + 1)"); break;
    case OPERATION_UNARY:
        add_form(sql, query, unary_form(operation->unary.operator, is_int),
                 operation->unary.operand, 0);
        break;
    case OPERATION_BINARY:
        add_form(sql, query, binary_form(operation->binary.operator, is_int),
                 operation->binary.left, operation->binary.right);
        break;
    case OPERATION_IN_LIST:
        add_form(sql, query, "($ IN (", operation->in_list.needle, 0);
        add_list(sql, query, operation->in_list.items);
        sql_add(sql, "))");
        break;
    case OPERATION_CASE_WHEN: add_case(sql, query, operation->case_when); break;
    case OPERATION_COALESCE:
        // SQLite wants at least two arguments.
        sql_add(sql, "coalesce(");
        add_list(sql, query, operation->coalesce);
        sql_add(sql, ", NULL)");
        break;
    default: fail("an operation that only patterns have");
    }
}

void add_items(sqlite3_str *sql, const struct query *query, struct numbers items) {
    for (size_t place = 0; place < items.length; place++) {
        add_form(sql, query, ", $", items.items[place], 0);
    }
}

void add_condition(sqlite3_str *sql, const struct query *query, struct optional_number condition) {
    if (condition.is_some) add_form(sql, query, " AND $", condition.value, 0);
}

void add_lifetime(sqlite3_str *sql, const struct query *query, char row) {
    // The plus keeps SQLite from choosing an index for these.
    if (query->start.is_some) sql_add(sql, " AND +%c.t >= %lld", row, query->start.value);
    if (query->stop.is_some) sql_add(sql, " AND +%c.t < %lld", row, query->stop.value);
}

void bind_literals(sqlite3_stmt *statement, const struct query *query) {
    for (int place = 1; place <= sqlite3_bind_parameter_count(statement); place++) {
        const char *name = sqlite3_bind_parameter_name(statement, place);
        if (name[0] != '@') continue;
        const struct node *node = &query->nodes.items[strtoul(name + 1, NULL, 10)];
        bind_value(statement, place, &node->operation.literal, SQLITE_TRANSIENT);
    }
}

void visit_equalities(const struct query *query, uint32_t condition, EqualityVisitor *visit,
                      void *state) {
    const struct node *nodes = query->nodes.items;
    if (nodes[condition].operation.tag != OPERATION_BINARY) return;
    struct binary binary = nodes[condition].operation.binary;
    if (binary.operator== OP_AND) {
        visit_equalities(query, binary.left, visit, state);
        visit_equalities(query, binary.right, visit, state);
    } else if (binary.operator== OP_EQUAL) {
        visit(state, &nodes[binary.left].operation, &nodes[binary.right].operation);
        visit(state, &nodes[binary.right].operation, &nodes[binary.left].operation);
    }
}
