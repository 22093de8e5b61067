// Answers selects over raw streams, one event at a time, and declines the rest.

#include <stdlib.h>
#include <string.h>

#include "contract.h"
#include "evaluate.h"
#include "memory.h"
#include "results.h"
#include "scratch.h"

// The most results that go in one table.
enum { TABLE_ROWS = 1024 };

static LIST(struct query *) selects;
static struct counter filter_steps = {TEXT("filter_steps"), 0};

const struct description *engine_describe(void) {
    static const struct description description = {
        .name = TEXT("my-engine"),
        .version = TEXT("0.1.0"),
        .summary = TEXT("Selects over raw streams, in C"),
    };
    return &description;
}

const struct verdict *engine_open(struct stream_schema *streams, size_t stream_count,
                                  struct setting *options, size_t option_count) {
    static const struct verdict accepted = {.is_refusal = false};
    (void)streams, (void)stream_count, (void)options, (void)option_count;
    return &accepted;
}

// Why the engine cannot answer a query, or NULL if it can.
static const char *reason_to_decline(const struct query *query) {
    if (query->body.tag != BODY_SELECT) {
        return "it answers only selects";
    }
    for (size_t place = 0; place < query->body.select.length; place++) {
        const struct branch *branch = &query->body.select.items[place];
        if (branch->source.tag != SOURCE_RAW) {
            return "it reads only raw streams";
        }
        if (branch->throttle.is_some) {
            return "it has no THROTTLE";
        }
    }
    for (size_t place = 0; place < query->nodes.length; place++) {
        if (query->nodes.items[place].operation.tag == OPERATION_CALL) {
            return "it has none of the functions that are called by name";
        }
    }
    return NULL;
}

const struct query_verdict *engine_add_query(struct query *query) {
    static const struct query_verdict accepted = {.is_refusal = false};
    static struct query_verdict declined = {.is_refusal = true};
    const char *reason = reason_to_decline(query);
    if (reason != NULL) {
        // Declining ends the pass, so the query need not be freed.
        declined.reason = (struct text){reason, strlen(reason)};
        return &declined;
    }
    size_t size = (selects.length + 1) * sizeof(struct query *);
    selects.items = (struct query **)resize((void *)selects.items, size);
    selects.items[selects.length++] = query;
    return &accepted;
}

void engine_remove_query(uint32_t id) {
    for (size_t place = 0; place < selects.length; place++) {
        if (selects.items[place]->id == id) {
            free_query(selects.items[place]);
            selects.items[place] = selects.items[--selects.length];
            return;
        }
    }
}

static bool sees(const struct query *query, int64_t time_ns) {
    return (!query->start.is_some || query->start.value <= time_ns) &&
           (!query->stop.is_some || time_ns < query->stop.value);
}

static void emit_rows(const struct query *query, const struct branch *branch,
                      const struct table *table, const uint32_t *rows, uint32_t count) {
    results_begin(query, table, rows, count);
    for (size_t column = 0; column < query->columns.length; column++) {
        results_column(query->columns.items[column].value_type);
        for (uint32_t place = 0; place < count; place++) {
            struct scope scope = {query->nodes.items, table, rows[place]};
            results_value(evaluate(&scope, branch->items.items[column]));
            scratch_clear();
        }
    }
    if (results_emit()) {
        return;
    }
    if (count == 1) {
        fail("one result is larger than 16 MiB");
    }
    emit_rows(query, branch, table, rows, count / 2);
    emit_rows(query, branch, table, rows + count / 2, count - count / 2);
}

static void answer(const struct query *query, const struct branch *branch,
                   const struct table *table) {
    uint32_t passed[TABLE_ROWS], count = 0;
    for (uint32_t row = 0; row < table->rows; row++) {
        struct scope scope = {query->nodes.items, table, row};
        if (sees(query, table->times_ns[row]) &&
            (!branch->filter.is_some || is_true(evaluate(&scope, branch->filter.value)))) {
            passed[count++] = row;
        }
        scratch_clear();
        if (count == TABLE_ROWS || (count > 0 && row + 1 == table->rows)) {
            emit_rows(query, branch, table, passed, count);
            count = 0;
        }
    }
    filter_steps.total += table->rows;
}

static void answer_all(const struct table *table) {
    for (size_t select = 0; select < selects.length; select++) {
        const struct query *query = selects.items[select];
        for (size_t place = 0; place < query->body.select.length; place++) {
            const struct branch *branch = &query->body.select.items[place];
            if (query->emit && branch->source.number == table->stream) {
                answer(query, branch, table);
            }
        }
    }
}

// Order cannot change what a select gives, so nothing waits for the watermark.
void engine_push(uint8_t *bytes, size_t size) {
    (void)size;
    struct batch batch = read_batch(bytes);
    for (struct table table = {0}; next_table(&batch, &table);) {
        answer_all(&table);
    }
    free(bytes);
}

void engine_finish(void) {}

const struct self_report *engine_statistics(void) {
    static const struct self_report report = {.counters = {&filter_steps, 1}};
    return &report;
}
