#include "expression.h"

#include <stdlib.h>

// In these forms, `$` stands for each operand in turn.

static const char *unary_form(queries_unary_operator_t operator, bool is_int) {
    switch (operator) {
    case QUERIES_UNARY_OPERATOR_NEGATE: return is_int ? "wrapping_subtract(0, $)" : "(- $)";
    case QUERIES_UNARY_OPERATOR_NOT: return "(NOT $)";
    case QUERIES_UNARY_OPERATOR_IS_NULL: return "($ IS NULL)";
    case QUERIES_UNARY_OPERATOR_TO_FLOAT: return "CAST($ AS REAL)";
    case QUERIES_UNARY_OPERATOR_ABS: return is_int ? "wrapping_abs($)" : "abs($)";
    case QUERIES_UNARY_OPERATOR_LENGTH: return "length($)";
    case QUERIES_UNARY_OPERATOR_ASCII_LOWER: return "lower($)";
    case QUERIES_UNARY_OPERATOR_ASCII_UPPER: return "upper($)";
    default: fail("an unknown unary operator");
    }
}

static const char *binary_form(queries_binary_operator_t operator, bool is_int) {
    switch (operator) {
    case QUERIES_BINARY_OPERATOR_ADD:
        return is_int ? "wrapping_add($, $)" : FINITE_BEGIN "$ + $" FINITE_END;
    case QUERIES_BINARY_OPERATOR_SUBTRACT:
        return is_int ? "wrapping_subtract($, $)" : FINITE_BEGIN "$ - $" FINITE_END;
    case QUERIES_BINARY_OPERATOR_MULTIPLY:
        return is_int ? "wrapping_multiply($, $)" : FINITE_BEGIN "$ * $" FINITE_END;
    case QUERIES_BINARY_OPERATOR_DIVIDE:
        return is_int ? "wrapping_divide($, $)" : FINITE_BEGIN "$ / $" FINITE_END;
    case QUERIES_BINARY_OPERATOR_REMAINDER: return is_int ? "($ % $)" : "mod($, $)";
    case QUERIES_BINARY_OPERATOR_CONCAT: return "($ || $)";
    case QUERIES_BINARY_OPERATOR_EQUAL: return "($ = $)";
    case QUERIES_BINARY_OPERATOR_NOT_EQUAL: return "($ <> $)";
    case QUERIES_BINARY_OPERATOR_LESS: return "($ < $)";
    case QUERIES_BINARY_OPERATOR_LESS_OR_EQUAL: return "($ <= $)";
    case QUERIES_BINARY_OPERATOR_GREATER: return "($ > $)";
    case QUERIES_BINARY_OPERATOR_GREATER_OR_EQUAL: return "($ >= $)";
    case QUERIES_BINARY_OPERATOR_AND: return "($ AND $)";
    case QUERIES_BINARY_OPERATOR_OR: return "($ OR $)";
    case QUERIES_BINARY_OPERATOR_LIKE: return "($ LIKE $)";
    default: fail("an unknown binary operator");
    }
}

static void add_form(sqlite3_str *sql, const queries_query_t *query, const char *form,
                     queries_expr_t first, queries_expr_t second) {
    for (queries_expr_t operand = first; *form; form++) {
        if (*form == '$') {
            add_expression(sql, query, operand);
            operand = second;
        } else {
            sqlite3_str_appendchar(sql, 1, *form);
        }
    }
}

static void add_list(sqlite3_str *sql, const queries_query_t *query, queries_list_expr_t items) {
    add_expression(sql, query, items.ptr[0]);
    add_items(sql, query, (queries_list_expr_t){items.ptr + 1, items.len - 1});
}

static void add_attribute(sqlite3_str *sql, char row, queries_attribute_t attribute) {
    if (attribute.tag == QUERIES_ATTRIBUTE_TIME) {
        sql_add(sql, "%c.t", row);
    } else {
        sql_add(sql, "%c.c%u", row, attribute.val.field);
    }
}

// For `first` and `last`, the window holds the key of the member that has the value.
static void add_aggregate(sqlite3_str *sql, const queries_query_t *query, uint32_t place) {
    queries_aggregate_function_t function = query->aggregates.ptr[place].function;
    if (function == QUERIES_AGGREGATE_FUNCTION_FIRST ||
        function == QUERIES_AGGREGATE_FUNCTION_LAST) {
        sql_add(sql, "(SELECT a%u FROM w%u WHERE n = f.v%u)", place, query->id, place);
    } else {
        sql_add(sql, "f.v%u", place);
    }
}

static void add_case(sqlite3_str *sql, const queries_query_t *query, queries_case_when_t choice) {
    sql_add(sql, "CASE");
    for (size_t place = 0; place < choice.arms.len; place++) {
        queries_case_arm_t arm = choice.arms.ptr[place];
        add_form(sql, query, " WHEN $ THEN $", arm.condition, arm.outcome);
    }
    add_form(sql, query, " ELSE $ END", choice.otherwise, 0);
}

void add_expression(sqlite3_str *sql, const queries_query_t *query, queries_expr_t expr) {
    if (sqlite3_str_length(sql) > MOST_SQL_BYTES) return;
    const queries_operation_t *operation = &query->nodes.ptr[expr].operation;
    bool is_int = query->nodes.ptr[expr].value_type == QUERIES_VALUE_TYPE_INT;
    switch (operation->tag) {
    case QUERIES_OPERATION_LITERAL: sql_add(sql, "@%u", expr); break;
    case QUERIES_OPERATION_CURRENT: add_attribute(sql, 'x', operation->val.current); break;
    case QUERIES_OPERATION_BOUND:
        add_attribute(sql, "lr"[operation->val.bound.slot], operation -> val.bound.attribute);
        break;
    case QUERIES_OPERATION_AGGREGATE: add_aggregate(sql, query, operation->val.aggregate); break;
    case QUERIES_OPERATION_GROUP_KEY: sql_add(sql, "f.k%u", operation->val.group_key); break;
    case QUERIES_OPERATION_WINDOW_START: sql_add(sql, "f.start"); break;
    case QUERIES_OPERATION_WINDOW_END: sql_add(sql, "(f.t + 1)"); break;
    case QUERIES_OPERATION_UNARY:
        add_form(sql, query, unary_form(operation->val.unary.operator_, is_int),
                 operation->val.unary.operand, 0);
        break;
    case QUERIES_OPERATION_BINARY:
        add_form(sql, query, binary_form(operation->val.binary.operator_, is_int),
                 operation->val.binary.left, operation->val.binary.right);
        break;
    case QUERIES_OPERATION_IN_LIST:
        add_form(sql, query, "($ IN (", operation->val.in_list.needle, 0);
        add_list(sql, query, operation->val.in_list.items);
        sql_add(sql, "))");
        break;
    case QUERIES_OPERATION_CASE_WHEN: add_case(sql, query, operation->val.case_when); break;
    case QUERIES_OPERATION_COALESCE:
        // SQLite wants at least two arguments.
        sql_add(sql, "coalesce(");
        add_list(sql, query, operation->val.coalesce);
        sql_add(sql, ", NULL)");
        break;
    default: fail("an operation that only patterns have");
    }
}

void add_items(sqlite3_str *sql, const queries_query_t *query, queries_list_expr_t items) {
    for (size_t place = 0; place < items.len; place++) {
        add_form(sql, query, ", $", items.ptr[place], 0);
    }
}

void add_condition(sqlite3_str *sql, const queries_query_t *query,
                   queries_option_expr_t condition) {
    if (condition.is_some) add_form(sql, query, " AND $", condition.val, 0);
}

void add_lifetime(sqlite3_str *sql, const queries_query_t *query, char row) {
    // The plus keeps SQLite from choosing an index for these.
    if (query->start.is_some) sql_add(sql, " AND +%c.t >= %lld", row, query->start.val);
    if (query->stop.is_some) sql_add(sql, " AND +%c.t < %lld", row, query->stop.val);
}

static int bind_literal(sqlite3_stmt *statement, int place, const queries_value_t *literal) {
    switch (literal->tag) {
    case QUERIES_VALUE_INT: return sqlite3_bind_int64(statement, place, literal->val.int_);
    case QUERIES_VALUE_FLOAT: return sqlite3_bind_double(statement, place, literal->val.float_);
    case QUERIES_VALUE_BOOLEAN: return sqlite3_bind_int(statement, place, literal->val.boolean);
    case QUERIES_VALUE_TEXT: {
        cep_engine_string_t text = literal->val.text;
        return sqlite3_bind_text(statement, place, text.len ? (const char *)text.ptr : "",
                                 (int)text.len, SQLITE_TRANSIENT);
    }
    default: return sqlite3_bind_null(statement, place);
    }
}

void bind_literals(sqlite3_stmt *statement, const queries_query_t *query) {
    for (int place = 1; place <= sqlite3_bind_parameter_count(statement); place++) {
        const char *name = sqlite3_bind_parameter_name(statement, place);
        if (name[0] != '@') continue;
        const queries_node_t *node = &query->nodes.ptr[strtoul(name + 1, NULL, 10)];
        check(bind_literal(statement, place, &node->operation.val.literal));
    }
}

void visit_equalities(const queries_query_t *query, queries_expr_t condition,
                      EqualityVisitor *visit, void *state) {
    const queries_node_t *nodes = query->nodes.ptr;
    if (nodes[condition].operation.tag != QUERIES_OPERATION_BINARY) return;
    queries_binary_t binary = nodes[condition].operation.val.binary;
    if (binary.operator_ == QUERIES_BINARY_OPERATOR_AND) {
        visit_equalities(query, binary.left, visit, state);
        visit_equalities(query, binary.right, visit, state);
    } else if (binary.operator_ == QUERIES_BINARY_OPERATOR_EQUAL) {
        visit(state, &nodes[binary.left].operation, &nodes[binary.right].operation);
        visit(state, &nodes[binary.right].operation, &nodes[binary.left].operation);
    }
}
