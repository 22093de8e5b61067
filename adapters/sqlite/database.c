#include "database.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

sqlite3 *database;

void *resize_items(void *block, size_t count, size_t item_bytes) {
    size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &size_bytes)) fail("out of memory");
    return resize(block, size_bytes);
}

void check(int status) {
    if (status != SQLITE_OK) fail(database ? sqlite3_errmsg(database) : sqlite3_errstr(status));
}

sqlite3_str *sql_new(const char *format, ...) {
    sqlite3_str *sql = sqlite3_str_new(database);
    va_list arguments;
    va_start(arguments, format);
    sqlite3_str_vappendf(sql, format, arguments);
    va_end(arguments);
    return sql;
}

sqlite3_stmt *try_prepare(sqlite3_str *sql) {
    char *text = sqlite3_str_finish(sql);
    if (!text) fail("out of memory");
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v3(database, text, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    sqlite3_free(text);
    return statement;
}

bool try_execute(sqlite3_str *sql) {
    sqlite3_stmt *statement = try_prepare(sql);
    if (!statement) return false;
    run(statement);
    sqlite3_finalize(statement);
    return true;
}

sqlite3_stmt *prepare(sqlite3_str *sql) {
    sqlite3_stmt *statement = try_prepare(sql);
    if (!statement) fail(sqlite3_errmsg(database));
    return statement;
}

void bind_named(sqlite3_stmt *statement, const char *name, int64_t number) {
    int place = sqlite3_bind_parameter_index(statement, name);
    if (place) check(sqlite3_bind_int64(statement, place, number));
}

void bind_value(sqlite3_stmt *statement, int place, const struct value *value,
                sqlite3_destructor_type lifetime) {
    switch (value->tag) {
    case VALUE_INT: check(sqlite3_bind_int64(statement, place, value->integer)); break;
    case VALUE_FLOAT: check(sqlite3_bind_double(statement, place, value->real)); break;
    case VALUE_BOOLEAN: check(sqlite3_bind_int(statement, place, value->boolean)); break;
    case VALUE_TEXT:
        check(sqlite3_bind_text(statement, place, value->text.bytes, (int)value->text.length,
                                lifetime));
        break;
    default: check(sqlite3_bind_null(statement, place));
    }
}

bool next_row(sqlite3_stmt *statement) {
    if (sqlite3_step(statement) == SQLITE_ROW) return true;
    check(sqlite3_reset(statement));
    return false;
}

void run(sqlite3_stmt *statement) {
    if (next_row(statement)) fail("a statement gave a row where none was due");
}

// SQLite turns an int that overflows into a float, so SQL has no operators that wrap.
static void wrapping(sqlite3_context *context, int count, sqlite3_value **operands) {
    (void)count;
    if (sqlite3_value_type(operands[0]) == SQLITE_NULL) return;
    if (sqlite3_value_type(operands[1]) == SQLITE_NULL) return;
    int64_t left = sqlite3_value_int64(operands[0]);
    int64_t right = sqlite3_value_int64(operands[1]);
    int64_t result = 0;
    switch (*(const char *)sqlite3_user_data(context)) {
    case '+': __builtin_add_overflow(left, right, &result); break;
    case '-': __builtin_sub_overflow(left, right, &result); break;
    case '*': __builtin_mul_overflow(left, right, &result); break;
    default:
        if (right == 0) return;
        result = left == INT64_MIN && right == -1 ? left : left / right;
    }
    sqlite3_result_int64(context, result);
}

// SQLite's own abs fails on the least int.
static void wrapping_abs(sqlite3_context *context, int count, sqlite3_value **operands) {
    (void)count;
    if (sqlite3_value_type(operands[0]) == SQLITE_NULL) return;
    int64_t number = sqlite3_value_int64(operands[0]);
    sqlite3_result_int64(context, number == INT64_MIN ? number : llabs(number));
}

static void define(const char *name, int operands, const char *symbol,
                   void (*function)(sqlite3_context *, int, sqlite3_value **)) {
    check(sqlite3_create_function(database, name, operands, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                  (void *)symbol, function, NULL, NULL));
}

void database_open(void) {
    check(sqlite3_initialize());
    check(sqlite3_open(":memory:", &database));
    define("wrapping_add", 2, "+", wrapping);
    define("wrapping_subtract", 2, "-", wrapping);
    define("wrapping_multiply", 2, "*", wrapping);
    define("wrapping_divide", 2, "/", wrapping);
    define("wrapping_abs", 1, NULL, wrapping_abs);
    // Nothing is ever rolled back or read by others, so one transaction spans the whole input.
    check(sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA automatic_index = OFF; BEGIN",
                       NULL, NULL, NULL));
}

// SQLite needs a file system to be registered, although a database in memory opens no file.

static int open_no_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int mode,
                        int *out) {
    (void)vfs, (void)name, (void)mode;
    if (out) *out = 0;
    file->pMethods = NULL;
    return SQLITE_CANTOPEN;
}

static int fixed_seed(sqlite3_vfs *vfs, int size_bytes, char *seed) {
    (void)vfs;
    memset(seed, 0, (size_t)size_bytes);
    return size_bytes;
}

int sqlite3_os_init(void) {
    static sqlite3_vfs no_files = {
        .iVersion = 1,
        .szOsFile = sizeof(sqlite3_file),
        .zName = "none",
        .xOpen = open_no_file,
        .xRandomness = fixed_seed,
    };
    return sqlite3_vfs_register(&no_files, 1);
}

int sqlite3_os_end(void) { return SQLITE_OK; }
