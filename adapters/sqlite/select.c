// A select is one statement for each branch, over the stream's new events.

#include "expression.h"
#include "query.h"

// Keeping an index costs about as much as this many scans.
enum { EQUALITIES_FOR_AN_INDEX = 8 };

typedef struct {
    Query *query;
    Stream *stream;
} Reader;

static void count_equality(void *state, const struct operation *left,
                           const struct operation *right) {
    const Reader *reader = state;
    if (left->tag != OPERATION_CURRENT || right->tag != OPERATION_LITERAL) return;
    if (left->current.tag != ATTRIBUTE_FIELD) return;
    uint32_t field = left->current.field;
    uint32_t rank = reader->stream->rank;
    if (++reader->stream->equalities[field] == EQUALITIES_FOR_AN_INDEX) {
        query_execute(reader->query,
                      sql_new("CREATE INDEX s%u_c%u ON s%u (c%u)", rank, field, rank, field));
    }
}

void plan_select(Query *query, const struct query *plan) {
    for (size_t place = 0; place < plan->body.select.length; place++) {
        const struct branch *branch = &plan->body.select.items[place];
        Stream *stream = query_read(query, branch->source, (History){0});
        if (branch->filter.is_some) {
            visit_equalities(plan, branch->filter.value, count_equality, &(Reader){query, stream});
        }
        sqlite3_str *sql = sql_new("SELECT x.t, x.trig, x.targ");
        add_items(sql, plan, branch->items);
        sql_add(sql, " FROM s%u x WHERE x.n > :seen", stream->rank);
        add_lifetime(sql, plan, 'x');
        add_condition(sql, plan, branch->filter);
        query_add_step(query, plan, stream, sql);
    }
}
