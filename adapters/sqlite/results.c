#include "results.h"

#include <string.h>

#include "contract.h"
#include "layout.h"

// Rows become a table at this size, far below the most that one `emit` may carry.
enum { FLUSH_BYTES = 64 << 10 };

typedef struct {
    union {
        int64_t number;
        double real;
        // Of `texts`.
        struct {
            uint32_t start, length;
        } text;
    };
    bool is_null;
} Cell;

typedef struct {
    uint8_t *bytes;
    size_t length, capacity;
} Buffer;

// The rows that wait, with the text of their cells, and the table that is being written.
static Buffer cells, texts, table;

// The space is valid until the next call.
static void *extend(Buffer *buffer, size_t size_bytes) {
    if (!buffer->bytes || buffer->length + size_bytes > buffer->capacity) {
        buffer->capacity = 2 * (buffer->length + size_bytes);
        buffer->bytes = resize_items(buffer->bytes, buffer->capacity, 1);
    }
    buffer->length += size_bytes;
    return buffer->bytes + buffer->length - size_bytes;
}

static void *add_line(size_t size_bytes) { return extend(&table, padded(size_bytes)); }

static Cell read_cell(sqlite3_value *value, enum value_type type) {
    Cell cell = {.number = 0, .is_null = sqlite3_value_type(value) == SQLITE_NULL};
    if (cell.is_null) return cell;
    if (type == TYPE_FLOAT) {
        cell.real = sqlite3_value_double(value);
    } else if (type == TYPE_TEXT) {
        // As a blob, since text would first be copied to gain a terminator.
        const void *text = sqlite3_value_blob(value);
        cell.text.start = texts.length;
        cell.text.length = (uint32_t)sqlite3_value_bytes(value);
        if (text) memcpy(extend(&texts, cell.text.length), text, cell.text.length);
    } else {
        cell.number = sqlite3_value_int64(value);
    }
    return cell;
}

void results_add(const Query *query, sqlite3_stmt *row) {
    size_t fields = query->output->fields;
    Cell *cell = extend(&cells, (STAMP_COLUMNS + fields) * sizeof *cell);
    for (int column = 0; column < STAMP_COLUMNS; column++) {
        cell[column].number = sqlite3_column_int64(row, column);
    }
    if (cell[COLUMN_TRIGGER].number == NO_TRIGGER) cell[COLUMN_TRIGGER].number = -1;
    for (size_t field = 0; field < fields; field++) {
        int column = STAMP_COLUMNS + (int)field;
        cell[column] = read_cell(sqlite3_column_value(row, column), query->types[field]);
    }
    if (cells.length + texts.length >= FLUSH_BYTES) results_flush(query);
}

// One column of the rows that wait.
typedef struct {
    const Cell *first;
    size_t rows, stride;
} Column;

static const Cell *cell_at(Column column, size_t row) { return &column.first[row * column.stride]; }

static void write_words(Column column) {
    int64_t *words = add_line(column.rows * 8);
    for (size_t row = 0; row < column.rows; row++) words[row] = cell_at(column, row)->number;
}

static void write_texts(Column column) {
    uint32_t *offsets = add_line((column.rows + 1) * 4);
    offsets[0] = 0;
    for (size_t row = 0; row < column.rows; row++) {
        offsets[row + 1] = offsets[row] + cell_at(column, row)->text.length;
    }
    uint8_t *end = add_line(offsets[column.rows]);
    for (size_t row = 0; row < column.rows; row++) {
        const Cell *cell = cell_at(column, row);
        if (cell->text.length) memcpy(end, texts.bytes + cell->text.start, cell->text.length);
        end += cell->text.length;
    }
}

static void write_field(Column column, enum value_type type) {
    memcpy(add_line(8), (uint32_t[]){type, true}, 8);
    uint64_t *bitmap = memset(add_line(bitmap_size(column.rows)), 0, bitmap_size(column.rows));
    for (size_t row = 0; row < column.rows; row++) {
        bitmap[row / 64] |= (uint64_t)!cell_at(column, row)->is_null << (row % 64);
    }
    if (type == TYPE_TEXT) {
        write_texts(column);
    } else if (type == TYPE_BOOLEAN) {
        uint8_t *flags = add_line(column.rows);
        for (size_t row = 0; row < column.rows; row++) {
            flags[row] = (uint8_t)cell_at(column, row)->number;
        }
    } else {
        write_words(column);
    }
}

void results_flush(const Query *query) {
    if (!cells.length) return;
    size_t fields = query->output->fields;
    size_t stride = STAMP_COLUMNS + fields;
    Column column = {(const void *)cells.bytes, cells.length / sizeof(Cell) / stride, stride};
    add_line(16);
    for (int stamp = 0; stamp < STAMP_COLUMNS; stamp++, column.first++) write_words(column);
    for (size_t field = 0; field < fields; field++, column.first++) {
        write_field(column, query->types[field]);
    }
    memcpy(table.bytes, (uint32_t[]){query->id, column.rows, fields, table.length}, 16);
    host_emit(table.bytes, table.length);
    cells.length = texts.length = table.length = 0;
}
