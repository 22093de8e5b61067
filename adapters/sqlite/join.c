// A join is one statement for each side, which pairs that side's new events with earlier ones.

#include "expression.h"
#include "query.h"

// So few candidates are read faster than an index on their keys is kept.
enum { MOST_EVENTS_SCANNED = 16 };

typedef struct {
    Stream *stream;
    // 0 for the left and 1 for the right.
    uint32_t slot;
    // Its name in SQL.
    char row;
} Side;

// One statement in the making.
typedef struct {
    Query *query;
    const struct query *plan;
    const struct join *join;
    Side later, earlier;
    sqlite3_str *sql;
} Pairing;

typedef struct {
    uint32_t slot;
    sqlite3_str *columns;
} Keys;

static void add_key(void *state, const struct operation *own, const struct operation *other) {
    const Keys *keys = state;
    if (own->tag != OPERATION_BOUND || other->tag != OPERATION_BOUND) return;
    if (own->bound.slot != keys->slot || other->bound.slot == keys->slot) return;
    if (own->bound.attribute.tag != ATTRIBUTE_FIELD) return;
    sql_add(keys->columns, "c%u, ", own->bound.attribute.field);
}

// The earlier side's fields that ON equates with the later side's, each before a comma. The caller
// frees the text, which is NULL where there are none.
static char *key_columns(const Pairing *pairing) {
    Keys keys = {pairing->earlier.slot, sql_new("")};
    if (pairing->join->on.is_some) {
        visit_equalities(pairing->plan, pairing->join->on.value, add_key, &keys);
    }
    if (sqlite3_str_length(keys.columns)) return sqlite3_str_finish(keys.columns);
    sqlite3_free(sqlite3_str_finish(keys.columns));
    return NULL;
}

// Names the earlier side, with an index on the keys and then `order`. Queries share equal indexes.
static void add_indexed_side(const Pairing *pairing, const char *keys, const char *order) {
    uint32_t rank = pairing->earlier.stream->rank;
    query_execute(pairing->query, sql_new("CREATE INDEX IF NOT EXISTS \"s%u %s%s\" ON s%u (%s%s)",
                                          rank, keys, order, rank, keys, order));
    sql_add(pairing->sql, "s%u %c INDEXED BY \"s%u %s%s\"", rank, pairing->earlier.row, rank, keys,
            order);
}

static void add_is_earlier(const Pairing *pairing) {
    Side later = pairing->later;
    Side earlier = pairing->earlier;
    bool comes_first = earlier.stream->rank <= later.stream->rank;
    sql_add(pairing->sql, "(%c.t, %c.trig) %s (%c.t, %c.trig)", earlier.row, earlier.row,
            comes_first ? "<=" : "<", later.row, later.row);
    if (earlier.stream == later.stream) {
        sql_add(pairing->sql, " AND +%c.n < %c.n", earlier.row, later.row);
    }
}

// The `n` of the earlier side's latest event before the later one, among those that satisfy `on`.
static void add_latest(const Pairing *pairing, const char *keys, struct optional_number on) {
    char row = pairing->earlier.row;
    sql_add(pairing->sql, "(SELECT %c.n FROM ", row);
    add_indexed_side(pairing, keys, "t, trig");
    sql_add(pairing->sql, " WHERE ");
    add_is_earlier(pairing);
    add_condition(pairing->sql, pairing->plan, on);
    sql_add(pairing->sql, " ORDER BY %c.t DESC, %c.trig DESC, %c.n DESC LIMIT 1)", row, row, row);
}

static void add_last_event(const Pairing *pairing) {
    if (pairing->earlier.stream == pairing->later.stream) {
        sql_add(pairing->sql, "(%c.n - 1)", pairing->later.row);
    } else {
        add_latest(pairing, "", (struct optional_number){0});
    }
}

static void add_within_events(const Pairing *pairing, const char *keys, uint64_t events) {
    Side earlier = pairing->earlier;
    if (keys && events > MOST_EVENTS_SCANNED) {
        add_indexed_side(pairing, keys, "n");
    } else {
        sql_add(pairing->sql, "s%u %c NOT INDEXED", earlier.stream->rank, earlier.row);
    }
    sql_add(pairing->sql, " WHERE %c.n %s ", earlier.row, events == 1 ? "=" : "<=");
    add_last_event(pairing);
    if (events == 1) return;
    sql_add(pairing->sql, " AND %c.n > ", earlier.row);
    add_last_event(pairing);
    sql_add(pairing->sql, " - %llu", events);
}

// The earlier side's table, and a WHERE that picks its candidates.
static void add_candidates(const Pairing *pairing) {
    const struct pairing *kind = &pairing->join->pairing;
    char *keys = key_columns(pairing);
    if (kind->tag == PAIRING_LOOKUP) {
        sql_add(pairing->sql, "s%u r NOT INDEXED WHERE r.n = ", pairing->earlier.stream->rank);
        add_latest(pairing, keys, pairing->join->on);
    } else if (kind->within.tag == EXTENT_EVENTS) {
        add_within_events(pairing, keys, kind->within.events);
    } else {
        add_indexed_side(pairing, keys, "t, trig");
        sql_add(pairing->sql, " WHERE %c.t > %c.t - %lld AND ", pairing->earlier.row,
                pairing->later.row, kind->within.duration);
        add_is_earlier(pairing);
    }
    sqlite3_free(keys);
}

static void add_step(Query *query, const struct query *plan, Side later, Side earlier) {
    const struct join *join = &plan->body.join;
    bool is_lookup = join->pairing.tag == PAIRING_LOOKUP;
    sqlite3_str *sql = sql_new("SELECT %c.t, %c.trig, %c.targ", later.row, later.row,
                               is_lookup ? later.row : earlier.row);
    add_items(sql, plan, join->items);
    // CROSS fixes the order of the loops.
    sql_add(sql, " FROM s%u %c NOT INDEXED CROSS JOIN ", later.stream->rank, later.row);
    add_candidates(&(Pairing){query, plan, join, later, earlier, sql});
    sql_add(sql, " AND %c.n > :seen", later.row);
    add_lifetime(sql, plan, later.row);
    add_lifetime(sql, plan, earlier.row);
    if (!is_lookup) add_condition(sql, plan, join->on);
    add_condition(sql, plan, join->filter);
    query_add_step(query, plan, later.stream, sql);
}

static History history_of(struct extent within) {
    if (within.tag == EXTENT_EVENTS) return (History){.events = (int64_t)within.events};
    return (History){.duration_ns = within.duration};
}

void plan_join(Query *query, const struct query *plan) {
    const struct join *join = &plan->body.join;
    bool is_lookup = join->pairing.tag == PAIRING_LOOKUP;
    History history = is_lookup ? (History){.events = INT64_MAX} : history_of(join->pairing.within);
    Side left = {query_read(query, join->left, is_lookup ? (History){0} : history), 0, 'l'};
    Side right = {query_read(query, join->right, history), 1, 'r'};
    add_step(query, plan, left, right);
    if (!is_lookup) add_step(query, plan, right, left);
}
