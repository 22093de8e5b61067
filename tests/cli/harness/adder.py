#!/usr/bin/env python3
"""Answers `SELECT sum(x) FROM Tick WINDOW TUMBLING 1h` by plain addition in a random order.

With the option `leak`, it keeps the terms of earlier passes. It notes each start in
the file `starts`.
"""

import json
import random
import struct
import sys

DESCRIBE, OPEN, ADD_QUERY, PUSH, FINISH, STATISTICS = 1, 2, 3, 6, 7, 8
REPLY, EMIT = 0, 1
HOUR_NS = 3600 * 10**9
NO_TRIGGER = 2**64 - 1
DESCRIPTION = {
    "contract": "0.1.0",
    "name": "adder",
    "version": "1",
    "summary": "Adds in a random order",
    "options": [{"key": "leak", "help": "keeps the terms of earlier passes"}],
    "baseline": False,
}


def send(kind, payload):
    sys.stdout.buffer.write(struct.pack("<II", kind, len(payload)) + payload)
    sys.stdout.buffer.flush()


def events(batch):
    """Each one's time, id and `x`. The batch has one table, whose last column is `x`."""
    (rows,) = struct.unpack_from("<I", batch, 16)
    table = 24 + (rows * 4 + 7) // 8 * 8
    times = struct.unpack_from(f"<{rows}q", batch, table + 16)
    ids = struct.unpack_from(f"<{rows}Q", batch, table + 16 + rows * 8)
    return zip(times, ids, struct.unpack(f"<{rows}d", batch[-rows * 8 :]), strict=True)


def emit_sum(first_time, first_id, terms):
    total = 0.0
    for term in random.sample(terms, len(terms)):
        total += term
    last_ns = (first_time // HOUR_NS + 1) * HOUR_NS - 1
    table = struct.pack("<4IqQQ", 0, 1, 1, 56, last_ns, NO_TRIGGER, first_id)
    send(EMIT, table + struct.pack("<2Id", 1, 0, total))


def main():
    with open("starts", "a") as starts:
        starts.write("started\n")
    seen, terms = [], []
    while header := sys.stdin.buffer.read(8):
        kind, length = struct.unpack("<II", header)
        payload = sys.stdin.buffer.read(length)
        reply = None
        if kind == PUSH:
            seen.extend(events(payload))
            continue
        if kind == DESCRIBE:
            reply = DESCRIPTION
        elif kind == OPEN:
            seen = []
            if not json.loads(payload)["options"]:
                terms = []
        elif kind == ADD_QUERY and "FROM Tick" not in json.loads(payload)["text"]:
            reply = "it only adds ticks"
        elif kind == FINISH and seen:
            terms.extend(x for _, _, x in seen)
            emit_sum(seen[0][0], seen[0][1], terms)
        elif kind == STATISTICS:
            reply = {"heap": None, "counters": []}
        send(REPLY, json.dumps(reply).encode())


main()
