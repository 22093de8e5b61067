// A query as prepared statements, which run in order once a round: for each batch, and at the end.
//
// A statement's rows are results: the time, the trigger, the target and the values. It may read
//
//     :seen       the greatest `n` of its stream that earlier rounds have dealt with
//     :watermark  this round's watermark
//     :previous   that of the round before
#pragma once

#include "stream.h"

typedef struct {
    sqlite3_stmt *statement;
    // It runs only in rounds that bring this stream new events. Without one it always runs.
    const Stream *stream;
} Step;

typedef struct {
    Stream *stream;
    History history;
} Input;

// Windows at fixed times, which close one at a time. Tumbling ones hop by their length.
typedef struct {
    int64_t length_ns, every_ns;
    // The windows that start before this have closed.
    int64_t next_start_ns;
    // The earliest member's time; a window's results; deleting members. The last two take `:start`.
    sqlite3_stmt *earliest, *answer, *forget;
} Hops;

typedef struct {
    uint32_t id;
    bool emits;
    enum value_type *types;
    Stream *output;
    Input *inputs;
    size_t input_count;
    Step *steps;
    size_t step_count;
    Hops hops;
    // Why the query is declined, once any part of it is.
    char *refusal;
} Query;

// Gives a query with no statements yet.
Query query_new(const struct query *plan);

// These four build a query. They take the SQL, and note a `refusal` if SQLite does not accept it.
Stream *query_read(Query *query, struct source source, History history);
void query_execute(Query *query, sqlite3_str *sql);
sqlite3_stmt *query_prepare(Query *query, const struct query *plan, sqlite3_str *sql);
void query_add_step(Query *query, const struct query *plan, const Stream *stream, sqlite3_str *sql);

void query_run(Query *query, int64_t previous_ns, int64_t watermark_ns);

// Its `output` stays, for other queries may still read it.
void query_free(Query *query);

// One for each kind of query, in a file of that name.
void plan_select(Query *query, const struct query *plan);
void plan_window(Query *query, const struct query *plan);
void plan_join(Query *query, const struct query *plan);
