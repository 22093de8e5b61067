"""Flink against the oracle. Set CEPBENCH to the program, and SEED to try other workloads."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random

from random_workloads import Input, Query, pattern, relational, workload

ADAPTER = Path(__file__).resolve().parent.parent
CEPBENCH = os.environ.get("CEPBENCH", str(ADAPTER / "../../target/release/cepbench"))
FLINK = f"exec:{ADAPTER / 'out/flink'}"
SEED = int(os.environ.get("SEED", "1"))

INPUTS = [
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000, batch_size=1),
    Input(disorder_ns=4, first_ns=-70, batch_size=7),
    # Its first batch is long enough for the adapter to put watermarks inside it.
    Input(disorder_ns=9, first_ns=1000, batch_size=280, events=300),
]

Row = list[object]


def results(text: str, *options: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workload.toml")
        path.write_text(text, encoding="utf-8")
        command = [CEPBENCH, "results", str(path), "--timeout", "5m", *options]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def is_same(due: Row, given: Row) -> bool:
    return all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(due, given, strict=True)
    )


def sorting_key(row: Row) -> str:
    """Rounds floats, so that rows which agree within the tolerance sort alike."""
    return repr([f"{value + 0.0:.6g}" if isinstance(value, float) else value for value in row])


class FlinkTest(unittest.TestCase):
    def answers(self, text: str, *options: str) -> dict[str, list[Row]]:
        done = results(text, *options)
        self.assertEqual(done.returncode, 0, f"SEED={SEED}: {done.stderr}")
        by_query: dict[str, list[Row]] = defaultdict(list)
        for line in done.stdout.splitlines():
            result = json.loads(line)
            by_query[result["query"]].append([result["time"], result["trigger"], result["target"], *result["values"]])
        for rows in by_query.values():
            rows.sort(key=sorting_key)
        return by_query

    def assert_agreement(self, draw: Callable[[Random], Query], count: int) -> None:
        random = Random(SEED)
        differences: list[str] = []
        drawn: Counter[str] = Counter()
        answered: Counter[str] = Counter()
        queries_answered = compared = 0
        for shape in INPUTS:
            queries = [draw(random) for _ in range(count)]
            text = workload(random, queries, shape)
            oracle, flink = self.answers(text), self.answers(text, "-e", FLINK)
            for place, query in enumerate(queries):
                due, given = oracle[f"q{place}"], flink[f"q{place}"]
                if len(due) != len(given) or not all(map(is_same, due, given)):
                    differences.append(f"{len(due)} due, {len(given)} given, {shape}: {query.text}")
                drawn.update(query.features)
                answered.update(query.features if due else [])
                queries_answered += bool(due)
                compared += len(due)

        self.assertFalse(bool(differences), "\n".join([f"with SEED={SEED}, Flink differs on:", *differences]))
        self.assertGreater(queries_answered, count * len(INPUTS) * 2 // 3, f"SEED={SEED}: too few had results")
        for feature in drawn:
            self.assertGreaterEqual(answered[feature], 5, f"SEED={SEED}: too few with `{feature}` had results")
        print(f"{count * len(INPUTS)} queries, {queries_answered} with results, {compared} results alike")

    def test_flinkcep_agrees_with_the_oracle_on_random_patterns(self) -> None:
        self.assert_agreement(pattern, 200)

    def test_datastream_agrees_with_the_oracle_on_random_selects_windows_and_joins(self) -> None:
        self.assert_agreement(relational, 80)

    def test_what_flink_cannot_state_alike_is_declined_with_the_reason(self) -> None:
        reasons = {
            "SELECT count(*) FROM A WINDOW SESSION 2ns": "sessions",
            "SELECT k FROM A WINDOW TUMBLING 9ns GROUP BY k ORDER BY count(*) LIMIT 1": "ORDER BY",
            "SELECT l.n FROM A l LOOKUP B r ON l.v < r.v": "LOOKUP",
            "SELECT v FROM q0": "one query's results",
            "SELECT a.n FROM PATTERN A a -> B b KEEP LAST": "KEEP",
            "SELECT a.n FROM PATTERN A a -> B b AFTER MATCH SKIP": "AFTER MATCH",
            "SELECT a.n FROM PATTERN A a -> B b WITHIN 3 EVENTS": "WITHIN n EVENTS",
            "SELECT a.n FROM PATTERN A a -> (B b AND C c)": "group",
            "SELECT a.n FROM PATTERN A a -> NOT B x -> B b": "also fits the next step",
            "SELECT a.n FROM PATTERN A a{2} -> NOT C x -> B b": "after a plain step",
        }
        for text, reason in reasons.items():
            with self.subTest(text):
                queries = [Query(each, frozenset()) for each in ["SELECT v FROM A", text]]
                done = results(workload(Random(SEED), queries, INPUTS[0]), "-e", FLINK)
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn("unsupported", done.stderr)
                self.assertIn(reason, done.stderr)


if __name__ == "__main__":
    unittest.main()
