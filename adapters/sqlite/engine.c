// The component's exports.

#include <stdlib.h>
#include <string.h>

#include "contract.h"
#include "coverage.h"
#include "insert.h"
#include "query.h"

// In the order added, which puts a query after those that it reads.
static Query *queries;
static size_t query_count;
static int64_t previous_watermark_ns = INT64_MIN;

const struct description *engine_describe(void) {
    static const struct description description = {
        .name = TEXT("sqlite"),
        .version = TEXT(SQLITE_VERSION),
        .summary = TEXT("SQLite in memory: selects, windows and joins as SQL"),
    };
    return &description;
}

const struct verdict *engine_open(struct stream_schema *streams, size_t stream_count,
                                  struct setting *options, size_t option_count) {
    static const struct verdict accepted = {.is_refusal = false};
    (void)options, (void)option_count;
    database_open();
    for (uint32_t number = 0; number < stream_count; number++) {
        stream_declare((struct source){SOURCE_RAW, number}, streams[number].fields.length);
    }
    return &accepted;
}

// Declining ends the pass, so nothing of a declined query need be freed.
static const struct query_verdict *decline(const char *reason) {
    static struct query_verdict declined = {.is_refusal = true};
    declined.reason = (struct text){reason, strlen(reason)};
    return &declined;
}

const struct query_verdict *engine_add_query(struct query *query) {
    static const struct query_verdict accepted = {.is_refusal = false};
    const char *reason = reason_to_decline(query);
    if (reason) return decline(reason);

    Query added = query_new(query);
    switch (query->body.tag) {
    case BODY_SELECT: plan_select(&added, query); break;
    case BODY_WINDOW: plan_window(&added, query); break;
    default: plan_join(&added, query);
    }
    free_query(query);
    if (added.refusal) return decline(added.refusal);
    queries = resize_items(queries, query_count + 1, sizeof *queries);
    queries[query_count++] = added;
    return &accepted;
}

void engine_remove_query(uint32_t id) {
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

void engine_push(uint8_t *bytes, size_t size) {
    (void)size;
    struct batch batch = read_batch(bytes);
    for (struct table table = {0}; next_table(&batch, &table);) {
        insert_table(&table, batch.watermark_ns);
    }
    free(bytes);
    run_round(batch.watermark_ns);
}

void engine_finish(void) { run_round(INT64_MAX); }

const struct self_report *engine_statistics(void) {
    static const struct self_report nothing;
    return &nothing;
}
