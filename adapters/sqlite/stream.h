// A raw or derived stream, as a table `s<rank>` of the events that the watermark has reached.
//
// Its columns are `t`, `trig`, `targ`, the fields `c0`, `c1`.. and the key `n`, which numbers the
// events in the order that queries see them. A raw event is its own trigger and target. Events that
// may yet be overtaken wait in a second table, `waiting<rank>`.
#pragma once

#include "database.h"

// How every row of an event or a result begins.
enum { COLUMN_TIME, COLUMN_TRIGGER, COLUMN_TARGET, STAMP_COLUMNS };

// The `trig` of a result that the clock completed, which sorts last.
#define NO_TRIGGER INT64_MAX

// What a reader needs of the events that it has already seen.
typedef struct {
    int64_t events;
    int64_t duration_ns;
} History;

typedef struct {
    // Breaks ties between streams: raw ones come first, and then queries as declared.
    uint32_t rank;
    size_t fields;
    size_t readers;
    // The greatest `n` when this round began, and now.
    int64_t seen, last;
    size_t waiting;
    // The most that any reader has asked for in this round.
    History history;
    // By field, the selects that test it for equality.
    uint32_t *equalities;
    sqlite3_stmt *append, *hold, *due, *drop_due, *forget, *forget_all;
} Stream;

// Raw streams are declared first, in order.
Stream *stream_declare(struct source source, size_t fields);

Stream *stream_of(struct source source);

// Counts a reader, and makes the tables for the first. False if SQLite refuses them.
bool stream_add_reader(Stream *stream);

// The statement that takes the next row: into the stream if it is known to be next in order, and
// otherwise among those that wait. The caller binds the stamp and the fields, and runs it.
sqlite3_stmt *stream_insert(Stream *stream, bool is_next);

// Inserts the current row of a statement.
void stream_copy(Stream *stream, bool is_next, sqlite3_stmt *row);

// Moves the waiting events that the watermark has reached into the stream.
void stream_release(Stream *stream, int64_t watermark_ns);

void streams_begin_round(int64_t watermark_ns);

// Deletes the events beyond each stream's `history`.
void streams_end_round(int64_t watermark_ns);
