// Writes a query's expressions as SQL.
//
// The event in hand is the row `x`, a join's sides are `l` and `r`, and a window is the row `f`.
#pragma once

#include "database.h"

// Longer text is cut short, and must be declined.
enum { MOST_SQL_BYTES = 16 << 20 };

// These stand around a float, and make it null if it is not finite. NaN is null already.
#define FINITE_BEGIN "nullif(nullif("
#define FINITE_END ", 9e999), -9e999)"

void add_expression(sqlite3_str *sql, const struct query *query, uint32_t expr);

// Each after a comma.
void add_items(sqlite3_str *sql, const struct query *query, struct numbers items);

// After ` AND `, if there is one.
void add_condition(sqlite3_str *sql, const struct query *query, struct optional_number condition);

// Conditions that keep a row between the query's start and stop, each after ` AND `.
void add_lifetime(sqlite3_str *sql, const struct query *query, char row);

// Literals are parameters, so that users' text and floats reach SQLite exactly.
void bind_literals(sqlite3_stmt *statement, const struct query *query);

typedef void EqualityVisitor(void *state, const struct operation *left,
                             const struct operation *right);

// Visits the equalities that a condition joins by AND, each both ways round.
void visit_equalities(const struct query *query, uint32_t condition, EqualityVisitor *visit,
                      void *state);
