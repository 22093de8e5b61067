// Turns the rows of a statement into tables of results, and emits them.
#pragma once

#include "query.h"

// Adds the statement's current row. All that wait must be of one query.
void results_add(const Query *query, sqlite3_stmt *row);

void results_flush(const Query *query);
