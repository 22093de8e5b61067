"""What both Flink adapters have to show."""

import ipaddress
import json
import os
import struct
import subprocess
import tempfile
import tomllib
from pathlib import Path
from random import Random

from agreement import SEED
from engine_checks import EngineTest
from past_declines import frames, send
from random_workloads import Input, Query, workload

INPUTS = [
    # Its first batch is long enough for the adapter to put a watermark inside it.
    Input(disorder_ns=4, first_ns=-70, batch_size=280, events=300),
    # Its times pass a whole millisecond, which is one tick of Flink SQL's.
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000 - 70, batch_size=1),
]
DESCRIBE, OPEN, START = 1, 2, 4


def queries(texts: list[str]) -> list[Query]:
    return [Query(text, frozenset()) for text in texts]


def bound_addresses(process: int) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    """Of the process's TCP and UDP sockets, from Linux's tables."""
    files = {os.path.basename(os.path.realpath(file)) for file in Path(f"/proc/{process}/fd").iterdir()}
    addresses = []
    for table in ["tcp", "tcp6", "udp", "udp6"]:
        path = Path(f"/proc/{process}/net/{table}")
        for row in path.read_text(encoding="ascii").splitlines()[1:] if path.exists() else []:
            cells = row.split()
            if f"socket:[{cells[9]}]" in files:
                digits = cells[1].split(":")[0]
                words = [struct.pack("=I", int(digits[at : at + 8], 16)) for at in range(0, len(digits), 8)]
                address = ipaddress.ip_address(b"".join(words))
                addresses.append(getattr(address, "ipv4_mapped", None) or address)
    return addresses


class FlinkChecks(EngineTest):
    def assert_listens_on_loopback_only(self) -> None:
        entry = tomllib.loads((self.folder() / "engine.toml").read_text(encoding="utf-8"))
        command = [word.replace("{folder}", str(self.folder())) for word in entry["command"]]
        pipe = subprocess.PIPE
        with (
            tempfile.TemporaryDirectory() as scratch,
            subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | {"TMPDIR": scratch}) as program,
        ):
            assert program.stdin is not None and program.stdout is not None
            opening: dict[str, object] = {"streams": [], "options": [], "threads": 2, "state_folder": scratch}
            for kind, payload in [(DESCRIBE, {"contracts": ["0.2.0"]}), (OPEN, opening), (START, None)]:
                send(program.stdin, kind, json.dumps(payload).encode())
                next(frames(program.stdout))
            addresses = bound_addresses(program.pid)
        self.assertGreaterEqual(len(addresses), 2, "the REST and blob servers should have been found")
        self.assertEqual([address for address in addresses if not address.is_loopback], [])

    def assert_is_right_on_threads_and_across_crashes(self, texts: list[str]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "workload.toml")
            shape = Input(disorder_ns=4, first_ns=-70, batch_size=7, events=400)
            path.write_text(workload(Random(SEED), queries(texts), shape), encoding="utf-8")
            rows = self.run_once(str(path), "--no-pace", "--threads=3")
            self.assertEqual({row["status"] for row in rows}, {"ok"})
            rows = self.run_once(str(path), "--no-pace", "--crashes=2", "--checkpoint-every=50")
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        # An engine that recovers by replaying everything has no checkpoints.
        self.assertGreater(next(float(row["value"]) for row in rows if row["metric"] == "checkpoint_bytes"), 0)
