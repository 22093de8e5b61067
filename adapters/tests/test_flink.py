"""Flink against the oracle."""

import unittest
from collections import Counter
from collections.abc import Callable
from random import Random

from agreement import SEED, TESTS, answers, difference, results
from random_workloads import Input, Query, pattern, relational, workload

FLINK = f"exec:{TESTS / '../flink/out/flink'}"

INPUTS = [
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000, batch_size=1),
    Input(disorder_ns=4, first_ns=-70, batch_size=7),
    # Its first batch is long enough for the adapter to put watermarks inside it.
    Input(disorder_ns=9, first_ns=1000, batch_size=280, events=300),
]


class FlinkTest(unittest.TestCase):
    def assert_agreement(self, draw: Callable[[Random], Query], count: int) -> None:
        random = Random(SEED)
        differences: list[str] = []
        drawn: Counter[str] = Counter()
        answered: Counter[str] = Counter()
        queries_answered = compared = 0
        for shape in INPUTS:
            queries = [draw(random) for _ in range(count)]
            text = workload(random, queries, shape)
            oracle, flink = answers(text), answers(text, "-e", FLINK)
            for place, query in enumerate(queries):
                due, given = oracle[f"q{place}"], flink[f"q{place}"]
                if found := difference(due, given):
                    differences.append(f"{found}, {shape}: {query.text}")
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
