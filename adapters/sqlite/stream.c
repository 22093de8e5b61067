#include "stream.h"

#include <string.h>

// By rank. A query that has not been added leaves a NULL.
static Stream **streams;
static size_t stream_count;
static uint32_t raw_count;

static uint32_t rank_of(struct source source) {
    return source.tag == SOURCE_RAW ? source.number : raw_count + source.number;
}

Stream *stream_of(struct source source) { return streams[rank_of(source)]; }

Stream *stream_declare(struct source source, size_t fields) {
    uint32_t rank = rank_of(source);
    if (source.tag == SOURCE_RAW) raw_count++;
    if (rank >= stream_count)
        streams = (Stream **)resize_items((void *)streams, rank + 1, sizeof *streams);
    while (stream_count <= rank) streams[stream_count++] = NULL;

    Stream *stream = resize_items(NULL, 1, sizeof *stream);
    *stream = (Stream){.rank = rank, .fields = fields};
    stream->equalities = resize_items(NULL, fields, sizeof *stream->equalities);
    memset(stream->equalities, 0, fields * sizeof *stream->equalities);
    streams[rank] = stream;
    return stream;
}

// Adds `each` for every field, with the field's place for its `%u`, and then `end`.
static sqlite3_str *with_fields(sqlite3_str *sql, const Stream *stream, const char *each,
                                const char *end) {
    for (unsigned field = 0; field < stream->fields; field++) sql_add(sql, each, field);
    sqlite3_str_appendall(sql, end);
    return sql;
}

static bool create_tables(Stream *stream) {
    uint32_t rank = stream->rank;
    // Columns have no declared type, so SQLite converts no value.
    sqlite3_str *sql = sql_new("CREATE TABLE s%u (t, trig, targ", rank);
    if (!try_execute(with_fields(sql, stream, ", c%u", ", n INTEGER PRIMARY KEY)"))) return false;
    sql = sql_new("CREATE TABLE waiting%u (t, trig, targ", rank);
    if (!try_execute(with_fields(sql, stream, ", c%u", ")"))) return false;
    if (!try_execute(sql_new("CREATE INDEX waiting%u_t ON waiting%u (t)", rank, rank)))
        return false;

    sql = sql_new("INSERT INTO s%u VALUES (?, ?, ?", rank);
    stream->append = prepare(with_fields(sql, stream, ", ?", ", ?)"));
    sql = sql_new("INSERT INTO waiting%u VALUES (?, ?, ?", rank);
    stream->hold = prepare(with_fields(sql, stream, ", ?", ")"));
    sql = sql_new("SELECT * FROM waiting%u WHERE t <= :watermark ORDER BY t, trig", rank);
    stream->due = prepare(rank < raw_count ? sql : with_fields(sql, stream, ", c%u", ", targ"));
    stream->drop_due = prepare(sql_new("DELETE FROM waiting%u WHERE t <= :watermark", rank));
    stream->forget = prepare(sql_new(
        "DELETE FROM s%u WHERE n <= :last - :events AND n < coalesce("
        "(SELECT n FROM s%u WHERE t > :watermark - :duration ORDER BY n LIMIT 1), :last + 1)",
        rank, rank));
    stream->forget_all = prepare(sql_new("DELETE FROM s%u", rank));
    return true;
}

bool stream_add_reader(Stream *stream) {
    if (!stream->append && !create_tables(stream)) return false;
    stream->readers++;
    return true;
}

sqlite3_stmt *stream_insert(Stream *stream, bool is_next) {
    if (!is_next) {
        stream->waiting++;
        return stream->hold;
    }
    int key = 1 + STAMP_COLUMNS + (int)stream->fields;
    check(sqlite3_bind_int64(stream->append, key, ++stream->last));
    return stream->append;
}

void stream_copy(Stream *stream, bool is_next, sqlite3_stmt *row) {
    sqlite3_stmt *insert = stream_insert(stream, is_next);
    for (int column = 0; column < STAMP_COLUMNS + (int)stream->fields; column++) {
        check(sqlite3_bind_value(insert, 1 + column, sqlite3_column_value(row, column)));
    }
    run(insert);
}

void stream_release(Stream *stream, int64_t watermark_ns) {
    if (!stream->waiting) return;
    bind_named(stream->due, ":watermark", watermark_ns);
    for (; next_row(stream->due); stream->waiting--) stream_copy(stream, true, stream->due);
    bind_named(stream->drop_due, ":watermark", watermark_ns);
    run(stream->drop_due);
}

void streams_begin_round(int64_t watermark_ns) {
    for (size_t rank = 0; rank < raw_count; rank++) stream_release(streams[rank], watermark_ns);
}

static void forget(const Stream *stream, int64_t watermark_ns) {
    if (!stream->history.events && !stream->history.duration_ns) {
        run(stream->forget_all);
        return;
    }
    bind_named(stream->forget, ":last", stream->last);
    bind_named(stream->forget, ":events", stream->history.events);
    bind_named(stream->forget, ":watermark", watermark_ns);
    bind_named(stream->forget, ":duration", stream->history.duration_ns);
    run(stream->forget);
}

void streams_end_round(int64_t watermark_ns) {
    for (size_t rank = 0; rank < stream_count; rank++) {
        Stream *stream = streams[rank];
        if (!stream) continue;
        if (stream->last > stream->seen) forget(stream, watermark_ns);
        stream->seen = stream->last;
        stream->history = (History){0};
    }
}
