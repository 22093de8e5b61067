"""Answers `SELECT count(*) FROM Tick WINDOW RUNNING` on ordered input.

Its argument says how it recovers. It emits the results that it owes right after each
reply that marks a checkpoint, so the host must cut at the reply and no later.

| argument | it |
|---|---|
| `plain` | has no checkpoints |
| `snapshots` | has snapshots |
| `fileless` | says that it has written a snapshot, and has not |
| `own` | keeps checkpoints in the state folder |
| `lagging` | does so, but has not completed the latest when it fails, unless it restored that one |
| `lying` | does so too, but names the latest |
| `confused` | names a checkpoint that it never took |
"""

import json
import struct
import sys
from pathlib import Path

DESCRIBE, OPEN, PUSH, FINISH, STATISTICS = 1, 2, 6, 7, 8
SNAPSHOT, RESTORE, CHECKPOINT, FAIL = 9, 10, 11, 12
REPLY, EMIT = 0, 1
STATE_BYTES = 1000
WAY = sys.argv[1]
DESCRIPTION = {
    "contract": "0.2.0",
    "name": "counter",
    "version": "1",
    "summary": "Counts events",
    "options": [],
    "baseline": False,
    "snapshots": WAY in ("snapshots", "fileless"),
    "state_folder": WAY in ("own", "lagging", "lying", "confused"),
}


def send(kind, payload):
    sys.stdout.buffer.write(struct.pack("<II", kind, len(payload)) + payload)
    sys.stdout.buffer.flush()


class Counter:
    """An event's id is the number of those before it, and so gives its result."""

    def __init__(self):
        self.watermark = 0
        # The time and id of each event whose result is still owed.
        self.owed = []

    def push(self, batch):
        self.emit_decided()
        self.watermark, rows = struct.unpack_from("<qI", batch, 8)
        table = 24 + (rows * 4 + 7) // 8 * 8
        times = struct.unpack_from(f"<{rows}q", batch, table + 16)
        ids = struct.unpack_from(f"<{rows}Q", batch, table + 16 + rows * 8)
        self.owed.extend(zip(times, ids, strict=True))

    def emit_decided(self):
        while self.owed and self.owed[0][0] <= self.watermark:
            time, number = self.owed.pop(0)
            table = struct.pack("<4IqQQ", 0, 1, 1, 56, time, number, 0)
            send(EMIT, table + struct.pack("<2Iq", 0, 0, number + 1))

    def save(self, path):
        path.write_text(json.dumps([self.watermark, self.owed]).ljust(STATE_BYTES))

    def load(self, path):
        self.watermark, self.owed = json.loads(path.read_text())


def main():
    counter, folder, numbers, restored = Counter(), Path(), [0], 0
    while header := sys.stdin.buffer.read(8):
        kind, length = struct.unpack("<II", header)
        payload = sys.stdin.buffer.read(length)
        reply = None
        if kind == PUSH:
            counter.push(payload)
            continue
        if kind == DESCRIBE:
            reply = DESCRIPTION
        elif kind == OPEN:
            counter = Counter()
            if given := json.loads(payload)["state_folder"]:
                folder = Path(given)
                counter.save(folder / "0")
        elif kind == FINISH:
            counter.watermark = 2**63
            counter.emit_decided()
        elif kind == STATISTICS:
            reply = {"heap": None, "counters": []}
        elif kind == SNAPSHOT and WAY != "fileless":
            counter.save(Path(json.loads(payload)))
        elif kind == RESTORE:
            counter.load(Path(json.loads(payload)))
        elif kind == CHECKPOINT:
            numbers.append(json.loads(payload))
            counter.save(folder / str(numbers[-1]))
            reply = {"bytes": STATE_BYTES}
        elif kind == FAIL:
            latest = numbers[-1]
            if WAY in ("lagging", "lying") and latest != restored:
                numbers.pop()
            restored = numbers[-1]
            counter.load(folder / str(restored))
            named = {"lying": latest, "confused": 99}.get(WAY, restored)
            reply = {"checkpoint": named}
        send(REPLY, json.dumps(reply).encode())
        if kind in (SNAPSHOT, CHECKPOINT, FAIL):
            counter.emit_decided()


main()
