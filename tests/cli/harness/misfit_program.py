#!/usr/bin/env python3
"""A program that answers one `SELECT * FROM Tick` rightly, and behaves as its options say."""

import json
import os
import queue
import struct
import sys
import threading
import time

DESCRIBE, OPEN, ADD_QUERY, START, PUSH, FINISH, STATISTICS = 1, 2, 3, 4, 6, 7, 8
REPLY, EMIT = 0, 1
DAY_NS = 86_400 * 10**9

OPTIONS = {
    "start_ms": "sleeps so long in `start`",
    "push_ms": "sleeps so long in each push, while it goes on reading its input",
    "finish_ms": "sleeps so long in `finish`",
    "child_ms": "in `finish`, has a child and an orphan each burn so much processor time",
    "adapter_ms": "says that decoding and encoding each took so long",
    "forks": "holds 100 MiB, and shares it with so many children",
    "recite_ms": "sleeps so long in each push but those of the first day of 1970",
    "record": "appends each event's `n` and `x` to a file, with its process and its TMPDIR",
}


def send(kind, payload):
    sys.stdout.buffer.write(struct.pack("<II", kind, len(payload)) + payload)
    sys.stdout.buffer.flush()


def read_frames(frames):
    while header := sys.stdin.buffer.read(8):
        kind, length = struct.unpack("<II", header)
        frames.put((kind, sys.stdin.buffer.read(length)))
    frames.put(None)


def sleep(options, key):
    time.sleep(int(options.get(key, 0)) / 1000)


def burn_in_child_and_orphan(seconds):
    done, doing = os.pipe()
    child = os.fork()
    if child == 0:
        os.fork()
        while time.process_time() < seconds:
            pass
        os._exit(0)
    os.close(doing)
    os.read(done, 1)
    os.waitpid(child, 0)


def share_memory(children):
    held = b"x" * (100 << 20)
    for _ in range(children):
        if os.fork() == 0:
            time.sleep(600)
            os._exit(0)
    return held


def push(batch, options):
    (events,) = struct.unpack_from("<I", batch, 16)
    table = batch[24 + (events * 4 + 7) // 8 * 8 :]
    _, rows, columns, size = struct.unpack_from("<IIII", table)
    times, rest = table[16 : 16 + rows * 8], table[16 + rows * 8 : size]
    sleep(options, "push_ms")
    if struct.unpack_from("<q", times)[0] > DAY_NS:
        sleep(options, "recite_ms")
    if "record" in options:
        ns = struct.unpack_from(f"<{rows}q", rest, rows * 8 + 8)
        xs = struct.unpack_from(f"<{rows}d", rest, rows * 16 + 16)
        with open(options["record"], "a") as record:
            for n, x in zip(ns, xs, strict=True):
                print(os.getpid(), os.environ["TMPDIR"], n, x, file=record)
    header = struct.pack("<IIII", 0, rows, columns, size + rows * 8)
    send(EMIT, header + times + rest[: rows * 8] + rest)


def main():
    frames = queue.SimpleQueue()
    threading.Thread(target=read_frames, args=[frames], daemon=True).start()
    options, held = {}, None
    while frame := frames.get():
        kind, payload = frame
        reply = None
        if kind == DESCRIBE:
            helps = [{"key": key, "help": text} for key, text in OPTIONS.items()]
            reply = {
                "contract": "0.1.0",
                "name": "misfit",
                "version": "1",
                "summary": "",
            }
            reply |= {"options": helps, "baseline": False}
        elif kind == OPEN:
            options = dict(json.loads(payload)["options"])
        elif kind == START:
            sleep(options, "start_ms")
            if "forks" in options and held is None:
                held = share_memory(int(options["forks"]))
        elif kind == PUSH:
            push(payload, options)
            continue
        elif kind == FINISH:
            sleep(options, "finish_ms")
            if "child_ms" in options:
                burn_in_child_and_orphan(int(options["child_ms"]) / 1000)
        elif kind == STATISTICS:
            reply = {"heap": None, "counters": []}
            if "adapter_ms" in options:
                ns = int(options["adapter_ms"]) * 10**6
                reply["counters"] = [
                    ["decoding_thread_ns", ns],
                    ["encoding_thread_ns", ns],
                ]
        send(REPLY, json.dumps(reply).encode())


main()
