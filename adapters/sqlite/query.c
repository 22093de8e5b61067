#include "query.h"

#include <stdlib.h>

#include "expression.h"
#include "results.h"

Query query_new(const struct query *plan) {
    size_t fields = plan->columns.length;
    Query query = {.id = plan->id, .emits = plan->emit};
    query.types = resize_items(NULL, fields, sizeof *query.types);
    for (size_t field = 0; field < fields; field++) {
        query.types[field] = plan->columns.items[field].value_type;
    }
    struct source source = {SOURCE_DERIVED, plan->id};
    query.output = stream_declare(source, fields);
    return query;
}

static void refuse(Query *query, const char *reason) {
    if (!query->refusal) query->refusal = sqlite3_mprintf("SQLite refuses its SQL: %s", reason);
}

Stream *query_read(Query *query, struct source source, History history) {
    Stream *stream = stream_of(source);
    if (stream_add_reader(stream)) {
        query->inputs = resize_items(query->inputs, query->input_count + 1, sizeof *query->inputs);
        query->inputs[query->input_count++] = (Input){stream, history};
    } else {
        refuse(query, sqlite3_errmsg(database));
    }
    return stream;
}

void query_execute(Query *query, sqlite3_str *sql) {
    if (!try_execute(sql)) refuse(query, sqlite3_errmsg(database));
}

sqlite3_stmt *query_prepare(Query *query, const struct query *plan, sqlite3_str *sql) {
    if (sqlite3_str_length(sql) > MOST_SQL_BYTES) {
        sqlite3_free(sqlite3_str_finish(sql));
        refuse(query, "statement too long");
        return NULL;
    }
    sqlite3_stmt *statement = try_prepare(sql);
    if (statement) {
        bind_literals(statement, plan);
    } else {
        refuse(query, sqlite3_errmsg(database));
    }
    return statement;
}

void query_add_step(Query *query, const struct query *plan, const Stream *stream,
                    sqlite3_str *sql) {
    query->steps = resize_items(query->steps, query->step_count + 1, sizeof *query->steps);
    query->steps[query->step_count++] = (Step){query_prepare(query, plan, sql), stream};
}

static void deliver(const Query *query, sqlite3_stmt *statement) {
    while (next_row(statement)) {
        if (query->emits) results_add(query, statement);
        if (query->output->readers) stream_copy(query->output, false, statement);
    }
}

// Closes the windows that have members and end by the watermark.
static void close_hops(Query *query, int64_t watermark_ns) {
    Hops *hops = &query->hops;
    while (next_row(hops->earliest)) {
        int64_t bound_ns = sqlite3_column_int64(hops->earliest, 0) - hops->length_ns;
        check(sqlite3_reset(hops->earliest));
        // The first multiple above the bound. Division truncates toward zero.
        __int128 start_ns = bound_ns - bound_ns % hops->every_ns;
        if (start_ns <= bound_ns) start_ns += hops->every_ns;
        if (start_ns < hops->next_start_ns) start_ns = hops->next_start_ns;
        if (start_ns + hops->length_ns > watermark_ns) return;

        bind_named(hops->answer, ":start", (int64_t)start_ns);
        deliver(query, hops->answer);
        start_ns += hops->every_ns;
        hops->next_start_ns = start_ns < INT64_MAX ? (int64_t)start_ns : INT64_MAX;
        bind_named(hops->forget, ":start", hops->next_start_ns);
        run(hops->forget);
    }
}

static void keep(History *kept, History needed) {
    if (needed.events > kept->events) kept->events = needed.events;
    if (needed.duration_ns > kept->duration_ns) kept->duration_ns = needed.duration_ns;
}

void query_run(Query *query, int64_t previous_ns, int64_t watermark_ns) {
    for (size_t place = 0; place < query->step_count; place++) {
        Step step = query->steps[place];
        if (step.stream) {
            if (step.stream->last == step.stream->seen) continue;
            bind_named(step.statement, ":seen", step.stream->seen);
        }
        bind_named(step.statement, ":previous", previous_ns);
        bind_named(step.statement, ":watermark", watermark_ns);
        deliver(query, step.statement);
    }
    if (query->hops.answer) close_hops(query, watermark_ns);
    results_flush(query);
    stream_release(query->output, watermark_ns);
    for (size_t place = 0; place < query->input_count; place++) {
        keep(&query->inputs[place].stream->history, query->inputs[place].history);
    }
}

void query_free(Query *query) {
    for (size_t place = 0; place < query->input_count; place++) {
        query->inputs[place].stream->readers--;
    }
    for (size_t place = 0; place < query->step_count; place++) {
        sqlite3_finalize(query->steps[place].statement);
    }
    sqlite3_finalize(query->hops.earliest);
    sqlite3_finalize(query->hops.answer);
    sqlite3_finalize(query->hops.forget);
    query_execute(query, sql_new("DROP TABLE IF EXISTS w%u", query->id));
    sqlite3_free(query->refusal);
    free(query->types);
    free(query->inputs);
    free(query->steps);
}
