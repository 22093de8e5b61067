"""The frames of cepbench's protocol for programs, over standard input and output."""

import json
import os
import struct
import sys
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from .batch import Batch
from .engine import Declined, Description, Engine
from .query import Query, Stream, read_fields
from .results import Results
from .stopwatch import DECODING, ENCODING

REPLY = 0
EMIT = 1

EngineFactory = Callable[[list[Stream], dict[str, str], Results], Engine]


class Call(IntEnum):
    DESCRIBE = 1
    OPEN = 2
    ADD_QUERY = 3
    START = 4
    REMOVE_QUERY = 5
    PUSH = 6
    FINISH = 7
    STATISTICS = 8


def serve(description: Description, open_engine: EngineFactory) -> None:
    """Serves the host until it closes standard input. Each pass gets an engine of its own."""
    # Expressions can be deeper than Python lets a walk over them go by default.
    sys.setrecursionlimit(10_000)
    program = Program(description, open_engine)
    while header := sys.stdin.buffer.read(8):
        kind, length = struct.unpack("<II", header)
        program.take(Call(kind), sys.stdin.buffer.read(length))


class Program:
    _engine: Engine

    def __init__(self, description: Description, open_engine: EngineFactory) -> None:
        self._description = description
        self._open_engine = open_engine
        # Whatever the engine or a library prints goes to the log, and stays out of the frames.
        self._output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def take(self, call: Call, payload: bytes) -> None:
        if call is Call.PUSH:
            with DECODING.running():
                batch = Batch(payload)
            self._engine.push(batch)
        elif call is Call.REMOVE_QUERY:
            self._engine.remove_query(json.loads(payload))
        else:
            self._send(REPLY, json.dumps(self._answer(call, payload)).encode())

    def _answer(self, call: Call, payload: bytes) -> object:
        try:
            if call is Call.OPEN:
                self._open(json.loads(payload))
            elif call is Call.ADD_QUERY:
                return self._engine.add_query(Query(json.loads(payload)))._asdict()
        except Declined as declined:
            return str(declined)
        if call is Call.DESCRIBE:
            options = [{"key": key, "help": text} for key, text in self._description.options.items()]
            return {**vars(self._description), "contract": "0.2.0", "options": options, "baseline": False}
        if call is Call.FINISH:
            self._engine.finish()
        if call is Call.STATISTICS:
            counters = [("decoding_thread_ns", DECODING.total_ns), ("encoding_thread_ns", ENCODING.total_ns)]
            return {"heap": None, "counters": counters}
        return None

    def _open(self, request: dict[str, Any]) -> None:
        DECODING.total_ns = ENCODING.total_ns = 0
        streams = [Stream(stream["name"], read_fields(stream["fields"])) for stream in request["streams"]]
        results = Results(lambda table: self._send(EMIT, table))
        self._engine = self._open_engine(streams, dict(request["options"]), results)

    def _send(self, kind: int, payload: bytes) -> None:
        self._output.write(struct.pack("<II", kind, len(payload)))
        self._output.write(payload)
        self._output.flush()
