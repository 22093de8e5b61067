// The component's exports. Each owns its arguments.

#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "query.h"

// In the order added, which puts a query after those that it reads.
static Query *queries;
static size_t query_count;
static int64_t previous_watermark_ns = INT64_MIN;

void exports_engine_describe(exports_engine_description_t *ret) {
    *ret = (exports_engine_description_t){0};
    cep_engine_string_dup(&ret->name, "sqlite");
    cep_engine_string_dup(&ret->version, sqlite3_libversion());
    cep_engine_string_dup(&ret->summary, "SQLite in memory: selects, windows and joins as SQL");
}

bool exports_engine_open(exports_engine_list_stream_schema_t *streams,
                         cep_engine_list_tuple2_string_string_t *options,
                         cep_engine_string_t *err) {
    (void)err;
    database_open();
    for (uint32_t number = 0; number < streams->len; number++) {
        queries_source_t source = {QUERIES_SOURCE_RAW, {.raw = number}};
        stream_declare(source, streams->ptr[number].fields.len);
    }
    exports_engine_list_stream_schema_free(streams);
    cep_engine_list_tuple2_string_string_free(options);
    return true;
}

bool exports_engine_add_query(exports_engine_query_t *query, cep_engine_string_t *err) {
    Query added = query_new(query);
    switch (query->body.tag) {
    case QUERIES_BODY_SELECT: plan_select(&added, query); break;
    case QUERIES_BODY_WINDOW: plan_window(&added, query); break;
    case QUERIES_BODY_JOIN: plan_join(&added, query); break;
    default: added.refusal = sqlite3_mprintf("SQLite has no pattern matching");
    }
    exports_engine_query_free(query);
    if (added.refusal) {
        cep_engine_string_dup(err, added.refusal);
        query_free(&added);
        return false;
    }
    queries = resize(queries, query_count + 1, sizeof *queries);
    queries[query_count++] = added;
    return true;
}

void exports_engine_remove_query(uint32_t id) {
    for (size_t place = 0; place < query_count; place++) {
        if (queries[place].id != id) continue;
        query_free(&queries[place]);
        query_count--;
        memmove(&queries[place], &queries[place + 1], (query_count - place) * sizeof *queries);
        return;
    }
}

static void run_round(int64_t watermark_ns) {
    streams_begin_round(watermark_ns);
    for (size_t place = 0; place < query_count; place++) {
        query_run(&queries[place], previous_watermark_ns, watermark_ns);
    }
    streams_end_round(watermark_ns);
    previous_watermark_ns = watermark_ns;
}

void exports_engine_push(cep_engine_list_u8_t *batch) {
    int64_t watermark_ns = batch_insert(batch->ptr);
    cep_engine_list_u8_free(batch);
    run_round(watermark_ns);
}

void exports_engine_finish(void) { run_round(INT64_MAX); }

void exports_engine_statistics(exports_engine_self_report_t *ret) {
    *ret = (exports_engine_self_report_t){0};
}
