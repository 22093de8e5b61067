"""Runs the program in a folder, and hides from the host that it declines queries.

A declined query would end the pass, and a JVM is slow to start. Behind this, one pass tries many queries.
The arguments are a file for the reasons by query name, and the folder.
"""

import json
import os
import queue
import struct
import subprocess
import sys
import threading
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

REPLY = 0
ADD_QUERY = 3
WITHOUT_REPLY = {5, 6}


def frames(pipe: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    while header := pipe.read(8):
        kind, length = struct.unpack("<II", header)
        yield kind, pipe.read(length)


def send(pipe: IO[bytes], kind: int, payload: bytes) -> None:
    pipe.write(struct.pack("<II", kind, len(payload)) + payload)
    pipe.flush()


def forward_requests(program_input: IO[bytes], awaited: queue.Queue[str | None]) -> None:
    for kind, payload in frames(sys.stdin.buffer):
        if kind not in WITHOUT_REPLY:
            awaited.put(json.loads(payload)["name"] if kind == ADD_QUERY else None)
        send(program_input, kind, payload)
    program_input.close()


def main(log: Path, folder: Path) -> None:
    entry = tomllib.loads((folder / "engine.toml").read_text(encoding="utf-8"))
    command = [word.replace("{folder}", str(folder)) for word in entry["command"]]
    added = {key: value.replace("{folder}", str(folder)) for key, value in entry.get("environment", {}).items()}
    program = subprocess.Popen(command, env=os.environ | added, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert program.stdout is not None
    awaited: queue.Queue[str | None] = queue.Queue()
    threading.Thread(target=forward_requests, args=(program.stdin, awaited), daemon=True).start()
    reasons: dict[str, str] = {}
    for kind, payload in frames(program.stdout):
        if kind == REPLY:
            query, reply = awaited.get(), json.loads(payload)
            if query is not None and isinstance(reply, str):
                reasons[query] = reply
                payload = b"null"
            log.write_text(json.dumps(reasons), encoding="utf-8")
        send(sys.stdout.buffer, kind, payload)
    # The other thread may be reading, and would turn an ordinary exit into a crash of Python's own.
    os._exit(program.wait())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
