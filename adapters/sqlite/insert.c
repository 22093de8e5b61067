#include "insert.h"

#include "stream.h"

static bool is_sorted(const int64_t *times_ns, size_t rows) {
    for (size_t row = 1; row < rows; row++) {
        if (times_ns[row] < times_ns[row - 1]) return false;
    }
    return true;
}

void insert_table(const struct table *table, int64_t watermark_ns) {
    Stream *stream = stream_of((struct source){SOURCE_RAW, table->stream});
    if (!stream->readers) return;
    bool is_in_order = stream->waiting == 0 && is_sorted(table->times_ns, table->rows);
    for (uint32_t row = 0; row < table->rows; row++) {
        int64_t time_ns = table->times_ns[row], id = (int64_t)table->ids[row];
        sqlite3_stmt *insert = stream_insert(stream, is_in_order && time_ns <= watermark_ns);
        check(sqlite3_bind_int64(insert, 1 + COLUMN_TIME, time_ns));
        check(sqlite3_bind_int64(insert, 1 + COLUMN_TRIGGER, id));
        check(sqlite3_bind_int64(insert, 1 + COLUMN_TARGET, id));
        for (size_t field = 0; field < stream->fields; field++) {
            struct value value = column_value(&table->columns[field], row);
            bind_value(insert, 1 + STAMP_COLUMNS + (int)field, &value, SQLITE_STATIC);
        }
        run(insert);
    }
}
