// The functions and types of engine.wit, which says what each means.
//
// What the host passes in is allocated with malloc, and is the engine's to free. What the engine
// returns is a pointer to data that the host copies at once.
#pragma once

#include "queries.h"

#define TEXT(literal) {"" literal, sizeof(literal) - 1}
#define IMPORT(name) __attribute__((import_module("cepbench:engine/host@0.2.0"), import_name(name)))
#define EXPORT(name) __attribute__((export_name("cepbench:engine/engine@0.2.0#" name)))

enum { MOST_EMIT_BYTES = 16 << 20 };

struct option_help {
    struct text key;
    struct text help;
};

struct description {
    struct text name;
    struct text version;
    struct text summary;
    LIST(const struct option_help) options;
    bool baseline;
};

struct heap {
    uint64_t live_bytes;
    uint64_t used_bytes;
};

struct counter {
    struct text name;
    uint64_t total;
};

struct self_report {
    OPTION(struct heap) heap;
    LIST(const struct counter) counters;
};

struct setting {
    struct text key;
    struct text value;
};

struct verdict {
    bool is_refusal;
    struct text reason;
};

struct accepted {
    OPTION(struct text) translation;
    bool values_only;
};

struct query_verdict {
    bool is_refusal;
    union {
        struct accepted accepted;
        struct text reason;
    };
};

IMPORT("emit") void host_emit(const uint8_t *results, size_t size);
IMPORT("log") void host_log(const char *message, size_t length);

EXPORT("describe") const struct description *engine_describe(void);
EXPORT("open")
const struct verdict *engine_open(struct stream_schema *streams, size_t stream_count,
                                  struct setting *options, size_t option_count);
EXPORT("add-query") const struct query_verdict *engine_add_query(struct query *query);
EXPORT("remove-query") void engine_remove_query(uint32_t id);
EXPORT("push") void engine_push(uint8_t *bytes, size_t size);
EXPORT("finish") void engine_finish(void);
EXPORT("statistics") const struct self_report *engine_statistics(void);
