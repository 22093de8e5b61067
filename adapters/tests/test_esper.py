"""Esper against the oracle. It must have been installed in the folder that CEPBENCH_DATA names."""

import csv
import os
import tempfile
import unittest
from pathlib import Path
from random import Random

import listed_queries as listed
from agreement import SEED, Comparison, cepbench, results
from random_workloads import TEXTS, Input, Query, pattern, relational, workload

ESPER = Path(os.environ["CEPBENCH_DATA"], "engines", "esper")
COUNT = int(os.environ.get("COUNT", "60"))

# Esper's `min` and `max` order texts as Java does, in which U+FF5E comes after U+1F600.
ORDERED_ALIKE = tuple(text for text in TEXTS if text != "\uff5e")
INPUTS = [
    Input(disorder_ns=4, first_ns=-70, batch_size=7, events=300, texts=ORDERED_ALIKE),
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000, batch_size=1, texts=ORDERED_ALIKE),
]

OWN = """
stream.Trade = { symbol = "string", volume = "int" }

[[source]]
events = 2000
rate = 50
fields = { symbol = ["a", "b", "c"], volume = { uniform = [1, 9] } }

[[query]]
text = "SELECT symbol, sum(volume) FROM Trade WINDOW SLIDING 10s GROUP BY symbol"
"""
OWN_TEXT = "select symbol, sum(volume), _id from Trade#time(10 sec) group by symbol"


class EsperTest(unittest.TestCase):
    def compare(self, queries: list[Query], shapes: list[Input]) -> Comparison:
        comparison = Comparison()
        for shape in shapes:
            comparison.add(ESPER, workload(Random(SEED), queries, shape), queries)
        faults = [f"{query.text}\n    {why}" for query, why in comparison.declined.items() if "the EPL" in why]
        faults += comparison.differences
        self.assertFalse(bool(faults), "\n" + "\n".join(faults))
        print(f"{len(queries)} queries, {len(comparison.declined)} declined, {len(set(comparison.answered))} answered")
        return comparison

    def test_every_kind_of_query_that_the_manual_lists_is_accepted_and_right(self) -> None:
        texts = [*listed.NETWORKS, *listed.SELECTS, *listed.WINDOWS, *listed.JOINS, *listed.PATTERNS]
        queries = [Query(text, frozenset()) for text in texts]
        comparison = self.compare(queries, INPUTS[:1])
        self.assertEqual(comparison.declined, {})
        self.assertEqual([query.text for query in queries if query not in comparison.answered], [])

    def test_random_selects_windows_and_joins_are_right(self) -> None:
        random = Random(SEED)
        comparison = self.compare([relational(random) for _ in range(COUNT)], INPUTS)
        self.assertGreater(len(set(comparison.answered)), COUNT * 2 // 3)

    def test_random_patterns_are_right_or_declined(self) -> None:
        random = Random(SEED)
        comparison = self.compare([pattern(random) for _ in range(4 * COUNT)], INPUTS[:1])
        self.assertGreater(len(set(comparison.answered)), COUNT // 2)

    def statuses(self, *arguments: str) -> list[str]:
        """Of each scenario of a run."""
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "set")
            done = cepbench("run", *arguments, "-e", "esper", "--runs", "1", "--no-pace", "--out", str(out))
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            with (out / "summary.csv").open(encoding="utf-8") as summary:
                return [row["status"] for row in csv.DictReader(summary) if row["metric"] == "throughput"]

    def test_cepben_s_workloads_and_most_rules_are_ok(self) -> None:
        workloads = ["cepben/filter", "cepben/transform", "cepben/pattern"]
        self.assertEqual(self.statuses(*workloads, "--set", "batches=3"), ["ok"] * 3)
        rules = self.statuses("rules", "--set", "size=0.05")
        self.assertGreaterEqual(3 * rules.count("ok"), 2 * len(rules))

    def test_own_text_is_run_on_a_true_clock(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "own.toml")
            path.write_text(OWN + f"own.esper = '{OWN_TEXT}'", encoding="utf-8")
            self.assertEqual(self.statuses(str(path)), ["ok"])

    def test_own_text_cannot_reach_into_java(self) -> None:
        for text in [
            "select symbol, java.lang.System./* */nanoTime() from Trade",
            "select symbol, System.lineSeparator().length() from Trade",
            "select symbol.getClass().getName(), volume from Trade",
            "select symbol, volume from Trade where new Object() is not null",
        ]:
            done = results(OWN + f"own.esper = '{text}'", "-e", "esper")
            self.assertIn("may not reach into Java", done.stderr, text)


if __name__ == "__main__":
    unittest.main()
