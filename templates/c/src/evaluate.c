#include "evaluate.h"

#include <math.h>
#include <string.h>

#include "memory.h"
#include "scratch.h"

static const struct value null = {.tag = VALUE_NULL};

// Ints wrap, which C defines only for unsigned numbers.
static struct value integer(uint64_t bits) {
    return (struct value){VALUE_INT, .integer = (int64_t)bits};
}

static struct value real(double number) {
    return isfinite(number) ? (struct value){VALUE_FLOAT, .real = number} : null;
}

static struct value boolean(bool flag) {
    return (struct value){VALUE_BOOLEAN, .boolean = flag};
}

bool is_true(struct value value) {
    return value.tag == VALUE_BOOLEAN && value.boolean;
}

static size_t next_character(struct text text, size_t at) {
    do {
        at++;
    } while (at < text.length && (text.bytes[at] & 0xc0) == 0x80);
    return at;
}

static struct value length(struct text text) {
    uint64_t characters = 0;
    for (size_t at = 0; at < text.length; at = next_character(text, at)) {
        characters++;
    }
    return integer(characters);
}

// Swaps the case of the letters from `first` to `last`.
static struct value swap_case(struct text text, char first, char last) {
    char *bytes = scratch_allocate(text.length);
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.bytes[at];
        bytes[at] = (char)(first <= byte && byte <= last ? byte ^ ('a' - 'A') : byte);
    }
    return (struct value){VALUE_TEXT, .text = {bytes, text.length}};
}

static struct value concatenate(struct text left, struct text right) {
    char *bytes = scratch_allocate(left.length + right.length);
    memcpy(bytes, left.bytes, left.length);
    memcpy(bytes + left.length, right.bytes, right.length);
    return (struct value){VALUE_TEXT, .text = {bytes, left.length + right.length}};
}

static bool like(struct text text, struct text pattern) {
    size_t at = 0, next = 0;
    // A mismatch lets the latest `%` take one more character. `resume` is 0 until there is one.
    size_t resume = 0, taken = 0;
    while (at < text.length) {
        bool has_next = next < pattern.length;
        if (has_next && pattern.bytes[next] == '%') {
            resume = ++next;
            taken = at;
        } else if (has_next && pattern.bytes[next] == '_') {
            at = next_character(text, at);
            next++;
        } else if (has_next && pattern.bytes[next] == text.bytes[at]) {
            at++;
            next++;
        } else if (resume > 0) {
            at = taken = next_character(text, taken);
            next = resume;
        } else {
            return false;
        }
    }
    while (next < pattern.length && pattern.bytes[next] == '%') {
        next++;
    }
    return next == pattern.length;
}

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

// Below, at or above 0, for two values of one type that are not null.
static int compare(struct value left, struct value right) {
    switch (left.tag) {
    case VALUE_INT:
        return ORDER(left.integer, right.integer);
    case VALUE_FLOAT:
        return ORDER(left.real, right.real);
    case VALUE_BOOLEAN:
        return ORDER(left.boolean, right.boolean);
    default:
        break;
    }
    size_t shared = left.text.length < right.text.length ? left.text.length : right.text.length;
    int order = memcmp(left.text.bytes, right.text.bytes, shared);
    return order != 0 ? order : ORDER(left.text.length, right.text.length);
}

static struct value unary(enum unary_operator op, struct value operand) {
    if (operand.tag == VALUE_NULL) {
        return op == OP_IS_NULL ? boolean(true) : null;
    }
    bool is_int = operand.tag == VALUE_INT;
    switch (op) {
    case OP_NEGATE:
        return is_int ? integer(-(uint64_t)operand.integer) : real(-operand.real);
    case OP_NOT:
        return boolean(!operand.boolean);
    case OP_IS_NULL:
        return boolean(false);
    case OP_TO_FLOAT:
        return real((double)operand.integer);
    case OP_ABS:
        if (is_int) {
            return operand.integer < 0 ? unary(OP_NEGATE, operand) : operand;
        }
        return real(fabs(operand.real));
    case OP_LENGTH:
        return length(operand.text);
    case OP_ASCII_LOWER:
        return swap_case(operand.text, 'A', 'Z');
    case OP_ASCII_UPPER:
        return swap_case(operand.text, 'a', 'z');
    }
    fail("an unknown unary operator");
}

static struct value divide_ints(enum binary_operator op, int64_t left, int64_t right) {
    if (right == 0) {
        return null;
    }
    // The lowest int divided by -1 would trap.
    if (right == -1) {
        return integer(op == OP_DIVIDE ? -(uint64_t)left : 0);
    }
    return integer(op == OP_DIVIDE ? left / right : left % right);
}

static struct value binary(enum binary_operator op, struct value left, struct value right) {
    if (left.tag == VALUE_NULL || right.tag == VALUE_NULL) {
        return null;
    }
    bool is_int = left.tag == VALUE_INT;
    uint64_t left_bits = left.integer, right_bits = right.integer;
    switch (op) {
    case OP_ADD:
        return is_int ? integer(left_bits + right_bits) : real(left.real + right.real);
    case OP_SUBTRACT:
        return is_int ? integer(left_bits - right_bits) : real(left.real - right.real);
    case OP_MULTIPLY:
        return is_int ? integer(left_bits * right_bits) : real(left.real * right.real);
    case OP_DIVIDE:
        return is_int ? divide_ints(op, left.integer, right.integer) : real(left.real / right.real);
    case OP_REMAINDER:
        return is_int ? divide_ints(op, left.integer, right.integer)
                      : real(fmod(left.real, right.real));
    case OP_CONCAT:
        return concatenate(left.text, right.text);
    case OP_EQUAL:
        return boolean(compare(left, right) == 0);
    case OP_NOT_EQUAL:
        return boolean(compare(left, right) != 0);
    case OP_LESS:
        return boolean(compare(left, right) < 0);
    case OP_LESS_OR_EQUAL:
        return boolean(compare(left, right) <= 0);
    case OP_GREATER:
        return boolean(compare(left, right) > 0);
    case OP_GREATER_OR_EQUAL:
        return boolean(compare(left, right) >= 0);
    case OP_AND:
        return boolean(left.boolean && right.boolean);
    case OP_OR:
        return boolean(left.boolean || right.boolean);
    case OP_LIKE:
        return boolean(like(left.text, right.text));
    }
    fail("an unknown binary operator");
}

// False decides an AND, and true an OR, even beside a null.
static bool decides(enum binary_operator op, struct value operand) {
    return operand.tag == VALUE_BOOLEAN && op == (operand.boolean ? OP_OR : OP_AND);
}

static struct value evaluate_binary(const struct scope *scope, struct binary node) {
    struct value left = evaluate(scope, node.left);
    if (decides(node.operator, left)) {
        return left;
    }
    struct value right = evaluate(scope, node.right);
    return decides(node.operator, right) ? right : binary(node.operator, left, right);
}

static struct value evaluate_in_list(const struct scope *scope, struct in_list node) {
    struct value needle = evaluate(scope, node.needle), otherwise = boolean(false);
    for (size_t place = 0; place < node.items.length; place++) {
        struct value equal = binary(OP_EQUAL, needle, evaluate(scope, node.items.items[place]));
        if (is_true(equal)) {
            return equal;
        }
        if (equal.tag == VALUE_NULL) {
            otherwise = null;
        }
    }
    return otherwise;
}

static struct value evaluate_case(const struct scope *scope, struct case_when node) {
    for (size_t place = 0; place < node.arms.length; place++) {
        if (is_true(evaluate(scope, node.arms.items[place].condition))) {
            return evaluate(scope, node.arms.items[place].outcome);
        }
    }
    return evaluate(scope, node.otherwise);
}

static struct value evaluate_coalesce(const struct scope *scope, struct numbers items) {
    struct value value = null;
    for (size_t place = 0; place < items.length && value.tag == VALUE_NULL; place++) {
        value = evaluate(scope, items.items[place]);
    }
    return value;
}

struct value evaluate(const struct scope *scope, uint32_t expression) {
    const struct operation *operation = &scope->nodes[expression].operation;
    switch (operation->tag) {
    case OPERATION_LITERAL:
        return operation->literal;
    case OPERATION_CURRENT:
        if (operation->current.tag == ATTRIBUTE_TIME) {
            return integer(scope->table->times_ns[scope->row]);
        }
        return column_value(&scope->table->columns[operation->current.field], scope->row);
    case OPERATION_UNARY:
        return unary(operation->unary.operator, evaluate(scope, operation->unary.operand));
    case OPERATION_BINARY:
        return evaluate_binary(scope, operation->binary);
    case OPERATION_IN_LIST:
        return evaluate_in_list(scope, operation->in_list);
    case OPERATION_CASE_WHEN:
        return evaluate_case(scope, operation->case_when);
    case OPERATION_COALESCE:
        return evaluate_coalesce(scope, operation->coalesce);
    default:
        fail("an expression reads more than the event in hand");
    }
}
