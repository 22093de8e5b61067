// The one in-memory database, and calls on it that stop the engine if they fail.
#pragma once

#include "memory.h"
#include "sqlite3.h"

extern sqlite3 *database;

void database_open(void);

// As `resize`, for `count` items.
void *resize_items(void *block, size_t count, size_t item_bytes);

// Starts SQL text. The format is that of sqlite3_mprintf.
sqlite3_str *sql_new(const char *format, ...);
#define sql_add sqlite3_str_appendf

// Each takes the text. The first two give NULL or false where SQLite refuses it, as it does past
// one of its limits, and leave the reason in sqlite3_errmsg.
sqlite3_stmt *try_prepare(sqlite3_str *sql);
bool try_execute(sqlite3_str *sql);
sqlite3_stmt *prepare(sqlite3_str *sql);

void check(int status);

// Does nothing if the statement has no such parameter.
void bind_named(sqlite3_stmt *statement, const char *name, int64_t number);

// `lifetime` says whether SQLite must copy a text.
void bind_value(sqlite3_stmt *statement, int place, const struct value *value,
                sqlite3_destructor_type lifetime);

// Moves to the next row. After the last it resets the statement, and gives false.
bool next_row(sqlite3_stmt *statement);

// Runs a statement that gives no rows.
void run(sqlite3_stmt *statement);
