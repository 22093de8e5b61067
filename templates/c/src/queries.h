// The types of queries.wit, which says what each means, as they lie in memory. A variant is a tag
// and a union, and a tag or an enum is one byte.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t length;                                                                             \
    }
#define OPTION(type)                                                                               \
    struct {                                                                                       \
        bool is_some;                                                                              \
        type value;                                                                                \
    }

// UTF-8, with no zero at its end.
struct text {
    const char *bytes;
    size_t length;
};

// Expressions, atom numbers or places of fields.
struct numbers {
    uint32_t *items;
    size_t length;
};

struct optional_number {
    bool is_some;
    uint32_t value;
};

enum value_type { TYPE_INT, TYPE_FLOAT, TYPE_TEXT, TYPE_BOOLEAN };

enum value_tag { VALUE_NULL, VALUE_INT, VALUE_FLOAT, VALUE_TEXT, VALUE_BOOLEAN };
struct value {
    uint8_t tag;
    union {
        int64_t integer;
        double real;
        struct text text;
        bool boolean;
    };
};

struct field {
    struct text name;
    uint8_t value_type;
};

struct stream_schema {
    struct text name;
    LIST(struct field) fields;
};

enum source_tag { SOURCE_RAW, SOURCE_DERIVED };
struct source {
    uint8_t tag;
    uint32_t number;
};

enum attribute_tag { ATTRIBUTE_FIELD, ATTRIBUTE_TIME };
struct attribute {
    uint8_t tag;
    uint32_t field;
};

struct bound_attribute {
    uint32_t slot;
    struct attribute attribute;
};

enum unary_operator {
    OP_NEGATE,
    OP_NOT,
    OP_IS_NULL,
    OP_TO_FLOAT,
    OP_ABS,
    OP_LENGTH,
    OP_ASCII_LOWER,
    OP_ASCII_UPPER
};

enum binary_operator {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_CONCAT,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_OR_EQUAL,
    OP_GREATER,
    OP_GREATER_OR_EQUAL,
    OP_AND,
    OP_OR,
    OP_LIKE
};

struct unary {
    uint8_t operator;
    uint32_t operand;
};

struct binary {
    uint8_t operator;
    uint32_t left;
    uint32_t right;
};

struct in_list {
    uint32_t needle;
    struct numbers items;
};

struct case_arm {
    uint32_t condition;
    uint32_t outcome;
};

struct case_when {
    LIST(struct case_arm) arms;
    uint32_t otherwise;
};

struct call {
    struct text function;
    struct numbers arguments;
};

enum position_tag { POSITION_FIRST, POSITION_LAST };
struct position {
    uint8_t tag;
    uint32_t offset;
};

struct navigation {
    struct optional_number variable;
    struct position position;
    uint32_t back;
    struct attribute attribute;
};

enum operation_tag {
    OPERATION_LITERAL,
    OPERATION_CURRENT,
    OPERATION_BOUND,
    OPERATION_PREVIOUS,
    OPERATION_AGGREGATE,
    OPERATION_GROUP_KEY,
    OPERATION_WINDOW_START,
    OPERATION_WINDOW_END,
    OPERATION_UNARY,
    OPERATION_BINARY,
    OPERATION_IN_LIST,
    OPERATION_CASE_WHEN,
    OPERATION_COALESCE,
    OPERATION_CALL,
    OPERATION_ROW_NUMBER,
    OPERATION_ROW,
    OPERATION_CLASSIFIER,
    OPERATION_MATCH_NUMBER
};
struct operation {
    uint8_t tag;
    union {
        struct value literal;
        struct attribute current;
        struct bound_attribute bound;
        LIST(OPTION(struct attribute)) previous;
        uint32_t aggregate;
        uint32_t group_key;
        struct unary unary;
        struct binary binary;
        struct in_list in_list;
        struct case_when case_when;
        struct numbers coalesce;
        struct call call;
        struct navigation row;
    };
};

struct node {
    struct operation operation;
    uint8_t value_type;
};

struct aggregate {
    struct text function;
    struct numbers arguments;
    struct optional_number filter;
    struct optional_number atom;
};

enum extent_tag { EXTENT_DURATION, EXTENT_EVENTS };
struct extent {
    uint8_t tag;
    union {
        int64_t duration;
        uint64_t events;
    };
};

struct throttle {
    int64_t duration;
    struct numbers by;
};

struct branch {
    struct source source;
    struct optional_number filter;
    OPTION(struct throttle) throttle;
    struct numbers items;
};

struct hop {
    int64_t length;
    int64_t every;
};

enum span_tag { SPAN_TUMBLING, SPAN_SLIDING, SPAN_HOPPING, SPAN_SESSION, SPAN_RUNNING };
struct span {
    uint8_t tag;
    union {
        struct extent tumbling;
        struct extent sliding;
        struct hop hopping;
        int64_t session;
    };
};

struct sort_key {
    uint32_t expr;
    bool descending;
};

struct top {
    LIST(struct sort_key) order_by;
    uint64_t limit;
    bool with_ties;
    struct numbers by;
};

struct window {
    struct source source;
    struct optional_number filter;
    struct span span;
    struct numbers group_by;
    struct optional_number having;
    OPTION(struct top) top;
    struct numbers items;
};

struct ranking {
    struct source source;
    struct optional_number filter;
    struct hop span;
    struct top top;
    struct numbers items;
};

enum pairing_tag { PAIRING_WITHIN, PAIRING_LOOKUP };
struct pairing {
    uint8_t tag;
    struct extent within;
};

enum outer { OUTER_LEFT, OUTER_RIGHT, OUTER_FULL };

struct join {
    struct source left;
    struct source right;
    OPTION(uint8_t) outer;
    struct optional_number on;
    struct pairing pairing;
    struct optional_number filter;
    struct numbers items;
};

enum link { LINK_STRICT, LINK_NEXT, LINK_ANY };

struct atom {
    struct source source;
    struct optional_number condition;
    struct numbers partition_by;
};

struct repeat {
    uint32_t atom;
    uint32_t min;
    struct optional_number max;
    uint8_t link;
};

enum shape_tag { SHAPE_REPEAT, SHAPE_ALL_OF, SHAPE_ONE_OF };
struct shape {
    uint8_t tag;
    union {
        struct repeat repeat;
        struct numbers all_of;
        struct numbers one_of;
    };
};

struct step {
    uint8_t link;
    struct numbers guards;
    struct shape shape;
};

enum keep { KEEP_ALL, KEEP_FIRST, KEEP_LAST };

enum after_match { AFTER_CONSUME, AFTER_SKIP, AFTER_ONCE, AFTER_STOP };

struct pattern {
    LIST(struct atom) atoms;
    LIST(struct step) steps;
    struct numbers absent;
    OPTION(struct extent) within;
    uint8_t keep;
    OPTION(uint8_t) after_match;
    struct optional_number target;
    struct optional_number filter;
    struct numbers items;
};

struct variable {
    struct text name;
    struct optional_number condition;
};

struct quantified {
    uint32_t term;
    uint32_t min;
    struct optional_number max;
    bool greedy;
};

enum term_tag { TERM_VARIABLE, TERM_SEQUENCE, TERM_ALTERNATIVES, TERM_REPEAT };
struct term {
    uint8_t tag;
    union {
        uint32_t variable;
        struct numbers sequence;
        struct numbers alternatives;
        struct quantified repeat;
    };
};

enum skip_tag { SKIP_PAST_LAST_ROW, SKIP_TO_NEXT_ROW, SKIP_TO_FIRST, SKIP_TO_LAST };
struct skip {
    uint8_t tag;
    uint32_t variable;
};

struct row_pattern {
    struct source source;
    struct numbers partition_by;
    LIST(struct variable) variables;
    LIST(struct term) terms;
    OPTION(int64_t) within;
    struct skip skip;
    struct numbers measures;
    struct optional_number filter;
    struct numbers items;
};

enum body_tag { BODY_SELECT, BODY_WINDOW, BODY_JOIN, BODY_PATTERN, BODY_RANKING, BODY_ROW_PATTERN };
struct body {
    uint8_t tag;
    union {
        LIST(struct branch) select;
        struct window window;
        struct join join;
        struct pattern pattern;
        struct ranking ranking;
        struct row_pattern row_pattern;
    };
};

struct query {
    uint32_t id;
    struct text name;
    struct text text;
    OPTION(struct text) own_text;
    LIST(struct field) columns;
    LIST(struct node) nodes;
    LIST(struct aggregate) aggregates;
    struct body body;
    bool emit;
    OPTION(int64_t) start;
    OPTION(int64_t) stop;
};
