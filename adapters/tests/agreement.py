"""Compares an engine's results with the oracle's. Set CEPBENCH to the program, and SEED to try other workloads."""

import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from random_workloads import Query

TESTS = Path(__file__).resolve().parent
CEPBENCH = os.environ.get("CEPBENCH", str(TESTS / "../../target/release/cepbench"))
SEED = int(os.environ.get("SEED", "1"))

Row = list[object]


def cepbench(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([CEPBENCH, *arguments], capture_output=True, encoding="utf-8", check=False)


def results(text: str, *options: str) -> subprocess.CompletedProcess[str]:
    """`text` is that of a workload file, or the name of a built-in workload."""
    if "\n" not in text:
        return cepbench("results", text, "--timeout", "2m", *options)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workload.toml")
        path.write_text(text, encoding="utf-8")
        return cepbench("results", str(path), "--timeout", "2m", *options)


def is_same(due: Row, given: Row) -> bool:
    return all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(due, given, strict=True)
    )


def sorting_key(row: Row) -> str:
    """Rounds floats, so that rows which agree within the tolerance sort alike."""
    return repr([f"{value + 0.0:.6g}" if isinstance(value, float) else value for value in row])


def answers(text: str, *options: str) -> dict[str, list[Row]]:
    done = results(text, "--verbose", *options)
    assert done.returncode == 0, f"SEED={SEED}: {done.stderr}"
    by_query: dict[str, list[Row]] = defaultdict(list)
    for line in done.stdout.splitlines():
        result = json.loads(line)
        by_query[result["query"]].append([result["time"], result["trigger"], result["target"], *result["values"]])
    for rows in by_query.values():
        rows.sort(key=sorting_key)
    return by_query


def difference(due: list[Row], given: list[Row]) -> str | None:
    if len(due) == len(given) and all(map(is_same, due, given)):
        return None
    missing = next((row for row in due if not any(is_same(row, other) for other in given)), None)
    extra = next((row for row in given if not any(is_same(row, other) for other in due)), None)
    return f"{len(due)} due, {len(given)} given, such as {missing} missing and {extra} extra"


def answers_past_declines(program: Path, text: str, *options: str) -> tuple[dict[str, list[Row]], dict[str, str]]:
    """Also gives the reason for each query that the program declined."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "declined.json")
        command = shlex.join([sys.executable, str(TESTS / "past_declines.py"), str(log), str(program)])
        return answers(text, "-e", f"exec:{command}", *options), json.loads(log.read_text(encoding="utf-8"))


@dataclass
class Comparison:
    """Of a program that may decline some of a workload's queries."""

    differences: list[str] = field(default_factory=list)
    declined: dict[Query, str] = field(default_factory=dict)
    answered: list[Query] = field(default_factory=list)
    """Those that the program accepted, and that have results."""

    def add(self, program: Path, text: str, queries: list[Query]) -> None:
        oracle = answers(text)
        engine, reasons = answers_past_declines(program, text)
        for place, query in enumerate(queries):
            name = f"q{place}"
            if name in reasons:
                self.declined[query] = reasons[name]
            elif found := difference(oracle[name], engine[name]):
                self.differences.append(f"{query.text}\n    {found}")
            elif oracle[name]:
                self.answered.append(query)
