"""Drools against the oracle. It must have been installed in the folder that CEPBENCH_DATA names."""

import os
import unittest
from random import Random

import listed_queries as listed
from agreement import SEED, results
from engine_checks import CEPBEN, EngineTest
from random_workloads import Input, Query, plain

COUNT = int(os.environ.get("COUNT", "80"))
INPUTS = [
    Input(disorder_ns=4, first_ns=-70, batch_size=7, events=300),
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000, batch_size=1),
]
OWN_TEXT = """
rule "total"
when
  Trade($symbol : symbol) over window:time(1ms)
  accumulate(Trade(symbol == $symbol, $volume : volume) over window:time(10s); $sum : sum($volume))
then
  results.add($symbol, $sum);
end
"""


class DroolsTest(EngineTest):
    engine = "drools"

    def test_it_conforms(self) -> None:
        self.assert_conforms(200, {"aggregate-corners", "sliding-float-sum"})

    def test_listed_queries_are_right_or_declined(self) -> None:
        texts = [*listed.NETWORKS, *listed.SELECTS, *listed.WINDOWS, *listed.JOINS, *listed.PATTERNS]
        comparison = self.compare([Query(text, frozenset()) for text in texts], INPUTS[:1])
        self.assertGreaterEqual(len(comparison.answered), 33)

    def test_random_queries_are_right_or_declined(self) -> None:
        random = Random(SEED)
        comparison = self.compare([plain(random) for _ in range(COUNT)], INPUTS)
        self.assertGreater(len(set(comparison.answered)), COUNT // 2)

    def test_cepben_s_workloads_are_ok_and_can_be_paced(self) -> None:
        self.assert_is_ok_and_paced(CEPBEN)

    def test_the_rules_that_it_accepts_are_right(self) -> None:
        self.assertGreaterEqual(self.right_rules(), 12)

    def test_own_text_is_run_on_a_true_clock(self) -> None:
        self.assertEqual(self.own_text_status(OWN_TEXT, ":own=trusted"), "ok")

    def test_own_text_runs_only_if_it_is_trusted(self) -> None:
        done = results(self.with_own_text(OWN_TEXT), "-e", "drools")
        self.assertEqual(done.stdout, "")
        self.assertIn("-e drools:own=trusted", done.stderr)


if __name__ == "__main__":
    unittest.main()
