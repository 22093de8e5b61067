// A window query copies the events that pass its filter into a table of members, `w<id>`.
//
// Beside an event's `n`, `t`, `trig` and `targ`, that holds its keys `k0`.., the aggregates'
// arguments `a0`.., and `p`: its place among its key's events where windows count events, and its
// session's start in sessions. Below, `y` is a member of a window and `x` is its last one.

#include "coverage.h"
#include "expression.h"
#include "query.h"

// So short a sliding window is read again for each event, which is cheaper than keeping a frame.
enum { MOST_EVENTS_JOINED = 8 };

typedef struct {
    Query *query;
    const struct query *plan;
    const struct window *window;
    const Stream *stream;
} Builder;

// Adds `each` for every key, with the key's place for up to two `%u`.
static void add_keys(sqlite3_str *sql, const Builder *builder, const char *each) {
    for (unsigned key = 0; key < builder->window->group_by.length; key++)
        sql_add(sql, each, key, key);
}

static void add_arguments(sqlite3_str *sql, const Builder *builder) {
    for (unsigned place = 0; place < builder->plan->aggregates.length; place++) {
        if (builder->plan->aggregates.items[place].arguments.length) sql_add(sql, ", a%u", place);
    }
}

static void add_same_keys(sqlite3_str *sql, const Builder *builder) {
    add_keys(sql, builder, " AND y.k%u IS x.k%u");
}

static void add_over_keys(sqlite3_str *sql, const Builder *builder) {
    sql_add(sql, " OVER (PARTITION BY NULL");
    add_keys(sql, builder, ", k%u");
    sql_add(sql, " ORDER BY n)");
}

// A column of the latest member with the keys of `x`.
static void add_latest(sqlite3_str *sql, const Builder *builder, const char *column) {
    sql_add(sql, "(SELECT y.%s FROM w%u y INDEXED BY w%u_keys WHERE TRUE", column,
            builder->plan->id, builder->plan->id);
    add_same_keys(sql, builder);
    sql_add(sql, " ORDER BY y.p DESC, y.n DESC LIMIT 1)");
}

static void create_members(const Builder *builder) {
    sqlite3_str *sql =
        sql_new("CREATE TABLE w%u (p, n INTEGER PRIMARY KEY, t, trig, targ", builder->plan->id);
    add_keys(sql, builder, ", k%u");
    add_arguments(sql, builder);
    sql_add(sql, ")");
    query_execute(builder->query, sql);
}

static void index_keys(const Builder *builder, const char *then) {
    sqlite3_str *sql =
        sql_new("CREATE INDEX w%u_keys ON w%u (", builder->plan->id, builder->plan->id);
    add_keys(sql, builder, "k%u, ");
    sql_add(sql, "%s)", then);
    query_execute(builder->query, sql);
}

static void index_times(const Builder *builder) {
    uint32_t id = builder->plan->id;
    query_execute(builder->query, sql_new("CREATE INDEX w%u_times ON w%u (t)", id, id));
}

// Starts the statement that adds members, up to the columns of `arrivals` that it selects.
static sqlite3_str *begin_admission(const Builder *builder) {
    const struct query *plan = builder->plan;
    sqlite3_str *sql = sql_new("WITH arrivals AS (SELECT x.n, x.t, x.trig, x.targ");
    for (unsigned key = 0; key < builder->window->group_by.length; key++) {
        add_items(sql, plan, (struct numbers){&builder->window->group_by.items[key], 1});
        sql_add(sql, " AS k%u", key);
    }
    for (unsigned place = 0; place < plan->aggregates.length; place++) {
        struct numbers arguments = plan->aggregates.items[place].arguments;
        if (!arguments.length) continue;
        add_items(sql, plan, arguments);
        sql_add(sql, " AS a%u", place);
    }
    sql_add(sql, " FROM s%u x WHERE x.n > :seen", builder->stream->rank);
    add_lifetime(sql, plan, 'x');
    add_condition(sql, plan, builder->window->filter);
    sql_add(sql, ") INSERT INTO w%u SELECT ", plan->id);
    return sql;
}

// Adds a step that runs when the stream has new events.
static void add_step(const Builder *builder, sqlite3_str *sql) {
    query_add_step(builder->query, builder->plan, builder->stream, sql);
}

static void admit_without_places(const Builder *builder) {
    sqlite3_str *sql = begin_admission(builder);
    sql_add(sql, "NULL, * FROM arrivals");
    add_step(builder, sql);
}

// In this form, `$` stands for the argument, and `~` for where an OVER clause would go.
static const char *aggregate_form(const struct query *plan, struct aggregate aggregate) {
    if (!aggregate.arguments.length) return "count(*)~";
    bool is_int = plan->nodes.items[aggregate.arguments.items[0]].value_type == TYPE_INT;
    switch (aggregate_function(aggregate)) {
    case FUNCTION_COUNT: return "count($)~";
    case FUNCTION_COUNT_DISTINCT: return "count(DISTINCT $)~";
    case FUNCTION_SUM:
        // SQLite's sum fails when it overflows, which sums of the halves do not.
        return is_int ? "wrapping_add(sum($ >> 32)~ << 32, sum($ & 0xffffffff)~)"
                      : FINITE_BEGIN "sum($)~" FINITE_END;
    case FUNCTION_AVG: return FINITE_BEGIN "avg($)~" FINITE_END;
    case FUNCTION_MIN: return "min($)~";
    case FUNCTION_MAX: return "max($)~";
    case FUNCTION_FIRST: return "min(y.n) FILTER (WHERE $ NOTNULL)~";
    case FUNCTION_LAST: return "max(y.n) FILTER (WHERE $ NOTNULL)~";
    default: fail("an unknown aggregate");
    }
}

// Starts the statement that gives results. The caller goes on with the windows' `t`, `trig` and
// perhaps `start`, and with the clauses that gather the members `y` into windows: a GROUP BY, or
// the frame that `over` names.
static sqlite3_str *begin_answer(const Builder *builder, const char *over) {
    const struct query *plan = builder->plan;
    sqlite3_str *sql =
        sql_new("SELECT f.t, f.trig, (SELECT targ FROM w%u WHERE n = f.head)", plan->id);
    add_items(sql, plan, builder->window->items);
    sql_add(sql, " FROM (SELECT min(y.n)%s AS head, ", over);
    add_keys(sql, builder, "y.k%u AS k%u, ");
    for (unsigned place = 0; place < plan->aggregates.length; place++) {
        for (const char *form = aggregate_form(plan, plan->aggregates.items[place]); *form;
             form++) {
            switch (*form) {
            case '$': sql_add(sql, "y.a%u", place); break;
            case '~': sqlite3_str_appendall(sql, over); break;
            default: sqlite3_str_appendchar(sql, 1, *form);
            }
        }
        sql_add(sql, " AS v%u, ", place);
    }
    return sql;
}

// `condition` picks the rows that are windows.
static sqlite3_str *end_answer(sqlite3_str *sql, const Builder *builder, const char *condition) {
    const struct window *window = builder->window;
    sql_add(sql, ") f WHERE %s", condition);
    add_condition(sql, builder->plan, window->having);
    if (window->top.is_some) {
        sql_add(sql, " ORDER BY ");
        struct sort_key key = window->top.value.order_by.items[0];
        add_expression(sql, builder->plan, key.expr);
        sql_add(sql, " %s NULLS LAST", key.descending ? "DESC" : "ASC");
        add_keys(sql, builder, ", f.k%u");
        sql_add(sql, " LIMIT %llu", window->top.value.limit);
    }
    return sql;
}

// Pairs each member with those of its keys. The caller adds conditions, each after AND.
static void add_pairs(sqlite3_str *sql, const Builder *builder) {
    uint32_t id = builder->plan->id;
    sql_add(sql, " FROM w%u x CROSS JOIN w%u y INDEXED BY w%u_keys WHERE TRUE", id, id, id);
    add_same_keys(sql, builder);
}

static sqlite3_str *begin_forgetting_pairs(const Builder *builder) {
    sqlite3_str *sql = sql_new("DELETE FROM w%u WHERE n IN (SELECT y.n", builder->plan->id);
    add_pairs(sql, builder);
    return sql;
}

static void plan_hops(const Builder *builder, int64_t length_ns, int64_t every_ns) {
    index_times(builder);
    admit_without_places(builder);

    uint32_t id = builder->plan->id;
    sqlite3_str *sql = begin_answer(builder, "");
    sql_add(sql, ":start AS start, :start + %lld - 1 AS t, %lld AS trig", length_ns, NO_TRIGGER);
    sql_add(sql, " FROM w%u y WHERE y.t >= :start AND y.t < :start + %lld", id, length_ns);
    for (unsigned key = 0; key < builder->window->group_by.length; key++) {
        sql_add(sql, key ? ", y.k%u" : " GROUP BY y.k%u", key);
    }
    Query *query = builder->query;
    query->hops = (Hops){.length_ns = length_ns, .every_ns = every_ns, .next_start_ns = INT64_MIN};
    query->hops.answer =
        query_prepare(query, builder->plan, end_answer(sql, builder, "f.head NOTNULL"));
    sql = sql_new("SELECT t FROM w%u ORDER BY n LIMIT 1", id);
    query->hops.earliest = query_prepare(query, builder->plan, sql);
    sql = sql_new("DELETE FROM w%u WHERE t < :start", id);
    query->hops.forget = query_prepare(query, builder->plan, sql);
}

// A RANGE frame would also take in the later events of the same time, so this is a join.
static void plan_sliding_time(const Builder *builder, int64_t length_ns) {
    index_keys(builder, "t");
    index_times(builder);
    admit_without_places(builder);

    sqlite3_str *sql = begin_answer(builder, "");
    sql_add(sql, "x.t AS t, x.trig AS trig");
    add_pairs(sql, builder);
    sql_add(sql,
            " AND x.n > :seen AND y.t > x.t - %lld AND y.t <= x.t AND +y.n <= x.n GROUP BY x.n",
            length_ns);
    add_step(builder, end_answer(sql, builder, "TRUE"));
    add_step(builder,
             sql_new("DELETE FROM w%u WHERE t <= :watermark - %lld", builder->plan->id, length_ns));
}

// SQLite has no DISTINCT over a frame.
static bool counts_distinct(const struct query *plan) {
    for (size_t place = 0; place < plan->aggregates.length; place++) {
        if (aggregate_function(plan->aggregates.items[place]) == FUNCTION_COUNT_DISTINCT)
            return true;
    }
    return false;
}

// Slides a frame over the members of the keys that have new ones.
static void answer_by_frame(const Builder *builder, uint64_t length) {
    uint32_t id = builder->plan->id;
    sqlite3_str *sql = begin_answer(builder, " OVER frame");
    sql_add(sql, "y.n AS n, y.t AS t, y.trig AS trig FROM (SELECT DISTINCT NULL");
    add_keys(sql, builder, ", k%u");
    sql_add(sql, " FROM w%u NOT INDEXED WHERE n > :seen) x", id);
    sql_add(sql, " CROSS JOIN w%u y INDEXED BY w%u_keys WHERE TRUE", id, id);
    add_same_keys(sql, builder);
    sql_add(sql, " WINDOW frame AS (PARTITION BY NULL");
    add_keys(sql, builder, ", y.k%u");
    sql_add(sql, " ORDER BY y.n ROWS %llu PRECEDING)", length - 1);
    add_step(builder, end_answer(sql, builder, "f.n > :seen"));
}

static void answer_by_join(const Builder *builder, uint64_t length, uint64_t every) {
    sqlite3_str *sql = begin_answer(builder, "");
    sql_add(sql, "x.t AS t, x.trig AS trig");
    add_pairs(sql, builder);
    sql_add(sql, " AND x.n > :seen AND x.p %% %llu = 0", every);
    sql_add(sql, " AND y.p > x.p - %llu AND y.p <= x.p GROUP BY x.n", length);
    add_step(builder, end_answer(sql, builder, "TRUE"));
}

// A window of `length` events ends at every `every`-th event of a key.
static void plan_counted(const Builder *builder, uint64_t length, uint64_t every) {
    index_keys(builder, "p");
    sqlite3_str *sql = begin_admission(builder);
    sql_add(sql, "coalesce(");
    add_latest(sql, builder, "p");
    sql_add(sql, ", 0) + row_number()");
    add_over_keys(sql, builder);
    sql_add(sql, ", * FROM arrivals x");
    add_step(builder, sql);

    if (every == 1 && length > MOST_EVENTS_JOINED && !counts_distinct(builder->plan)) {
        answer_by_frame(builder, length);
    } else {
        answer_by_join(builder, length, every);
    }

    sql = begin_forgetting_pairs(builder);
    sql_add(sql, " AND x.n > :seen AND y.p = x.p - %llu)", length);
    add_step(builder, sql);
}

// Keeps the pairs in which `x` ends a session that closes in this round, and `y` is in it.
static void add_closing_sessions(sqlite3_str *sql, const Builder *builder, int64_t gap_ns) {
    uint32_t id = builder->plan->id;
    sql_add(sql, " AND y.p = x.p AND x.t > :previous - %lld AND x.t <= :watermark - %lld", gap_ns,
            gap_ns);
    sql_add(sql, " AND x.n = (SELECT max(y.n) FROM w%u y INDEXED BY w%u_keys WHERE y.p = x.p", id,
            id);
    add_same_keys(sql, builder);
    sql_add(sql, ")");
}

static void plan_sessions(const Builder *builder, int64_t gap_ns) {
    index_keys(builder, "p");
    index_times(builder);
    // An event opens a session unless its key's last event is within the gap.
    sqlite3_str *sql = begin_admission(builder);
    sql_add(sql, "coalesce(max(t) FILTER (WHERE prior ISNULL OR prior <= t - %lld)", gap_ns);
    add_over_keys(sql, builder);
    sql_add(sql, ", ");
    add_latest(sql, builder, "p");
    sql_add(sql, "), n, t, trig, targ");
    add_keys(sql, builder, ", k%u");
    add_arguments(sql, builder);
    sql_add(sql, " FROM (SELECT *, coalesce(lag(t)");
    add_over_keys(sql, builder);
    sql_add(sql, ", ");
    add_latest(sql, builder, "t");
    sql_add(sql, ") AS prior FROM arrivals x) x");
    add_step(builder, sql);

    sql = begin_answer(builder, "");
    sql_add(sql, "x.p AS start, x.t + %lld - 1 AS t, %lld AS trig", gap_ns, NO_TRIGGER);
    add_pairs(sql, builder);
    add_closing_sessions(sql, builder, gap_ns);
    sql_add(sql, " GROUP BY x.t, x.n");
    query_add_step(builder->query, builder->plan, NULL, end_answer(sql, builder, "TRUE"));

    sql = begin_forgetting_pairs(builder);
    add_closing_sessions(sql, builder, gap_ns);
    sql_add(sql, ")");
    query_add_step(builder->query, builder->plan, NULL, sql);
}

void plan_window(Query *query, const struct query *plan) {
    const struct window *window = &plan->body.window;
    Builder builder = {query, plan, window, query_read(query, window->source, (History){0})};
    create_members(&builder);
    struct span span = window->span;
    switch (span.tag) {
    case SPAN_HOPPING: plan_hops(&builder, span.hopping.length, span.hopping.every); break;
    case SPAN_SESSION: plan_sessions(&builder, span.session); break;
    case SPAN_TUMBLING:
        if (span.tumbling.tag == EXTENT_EVENTS) {
            plan_counted(&builder, span.tumbling.events, span.tumbling.events);
        } else {
            plan_hops(&builder, span.tumbling.duration, span.tumbling.duration);
        }
        break;
    default:
        if (span.sliding.tag == EXTENT_EVENTS) {
            plan_counted(&builder, span.sliding.events, 1);
        } else {
            plan_sliding_time(&builder, span.sliding.duration);
        }
    }
}
