"""What every installed program has to show. It must be in the folder that CEPBENCH_DATA names."""

import csv
import json
import os
import re
import tempfile
import tomllib
import unittest
from pathlib import Path
from random import Random

from agreement import SEED, TESTS, Comparison, answers, answers_past_declines, cepbench, difference
from random_workloads import Input, Query, workload

CEPBEN = ["cepben/filter", "cepben/transform", "cepben/pattern"]
RULES_SIZE = "--set=size=0.05"
RANDOM_CASES = os.environ.get("RANDOM_CASES", "8")

# A workload whose one query can be given own text.
OWN = """
stream.Trade = { symbol = "string", volume = "int" }

[[source]]
events = 2000
rate = 50
fields = { symbol = ["a", "b", "c"], volume = { uniform = [1, 9] } }

[[query]]
name = "volume"
text = "SELECT symbol, sum(volume) FROM Trade WINDOW SLIDING 10s GROUP BY symbol"
"""


class EngineTest(unittest.TestCase):
    engine: str

    def folder(self) -> Path:
        return Path(os.environ["CEPBENCH_DATA"], "engines", self.engine)

    def compare(self, queries: list[Query], shapes: list[Input]) -> Comparison:
        """Fails on a result that differs from the oracle's, and on generated text that the engine refuses."""
        comparison = Comparison()
        for shape in shapes:
            comparison.add(self.folder(), workload(Random(SEED), queries, shape), queries)
        refused = {query: why for query, why in comparison.declined.items() if re.search("the EPL|refuses the", why)}
        faults = [f"{query.text}\n    {why}" for query, why in refused.items()] + comparison.differences
        self.assertFalse(bool(faults), "\n" + "\n".join(faults))
        print(f"{len(queries)} queries, {len(comparison.declined)} declined, {len(set(comparison.answered))} answered")
        return comparison

    def assert_conforms(self, least_right: int, known_failures: set[str]) -> None:
        """`known_failures` are the fixed cases that show a difference which the engine's page explains."""
        with tempfile.TemporaryDirectory() as folder:
            options = [f"--random={RANDOM_CASES}", "--no-shrink", "--timeout=2m", f"--out={folder}"]
            done = cepbench("conform", self.engine, *options)
        totals = re.search(r"^.*: (\d+) queries right .*$", done.stdout, re.MULTILINE)
        assert totals is not None, done.stdout + done.stderr
        print(totals[0])
        failures = set(re.findall(r"^fails the case (.*): saved as ", done.stdout, re.MULTILINE))
        self.assertEqual(failures, known_failures, done.stdout)
        self.assertGreaterEqual(int(totals[1]), least_right)

    def run_once(self, *arguments: str, options: str = "") -> list[dict[str, str]]:
        """The rows of a run's summary."""
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "set")
            once = ["--runs=1", "--least-time=0s", f"--out={out}"]
            done = cepbench("run", *arguments, "-e", self.engine + options, *once)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            with (out / "summary.csv").open(encoding="utf-8") as summary:
                return list(csv.DictReader(summary))

    def assert_is_ok_and_paced(self, workloads: list[str]) -> None:
        rows = self.run_once(*workloads, "--set=batches=1", "--paced-runs=1", "--rate=1000", "--pace-for=1s")
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        timed = [row["workload"] for row in rows if row["metric"] == "response_p50" and float(row["value"]) > 0]
        self.assertEqual(timed, workloads)

    def own_text_status(self, own: str, options: str = "") -> str:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "own.toml")
            path.write_text(self.with_own_text(own), encoding="utf-8")
            return self.run_once(str(path), "--no-pace", options=options)[0]["status"]

    def with_own_text(self, own: str) -> str:
        return f"{OWN}own.{self.engine} = {json.dumps(own)}\n"

    def right_rules(self) -> int:
        """Of the suite `rules`. Each workload runs its rules together, since a JVM is slow to start."""
        right = 0
        suite = tomllib.loads((TESTS / "../../workloads/rules.toml").read_text(encoding="utf-8"))
        for entry in suite["entry"]:
            due = answers(entry["workload"], RULES_SIZE)
            given, declined = answers_past_declines(self.folder(), entry["workload"], RULES_SIZE)
            for rule in entry["sweep"]["rule"]:
                print(f"{rule}: {declined.get(rule, f'{len(due[rule])} results')}")
                if rule not in declined:
                    self.assertIsNone(difference(due[rule], given[rule]), rule)
                    right += bool(due[rule])
        return right
