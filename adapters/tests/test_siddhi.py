"""Siddhi against the oracle. It must have been installed in the folder that CEPBENCH_DATA names."""

import os
import unittest
from random import Random

import listed_queries as listed
from agreement import SEED, results
from engine_checks import CEPBEN, EngineTest
from random_workloads import Input, Query, plain

COUNT = int(os.environ.get("COUNT", "150"))
INPUTS = [
    Input(disorder_ns=4, first_ns=-70, batch_size=7, events=300),
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000, batch_size=1),
]
OWN_TEXT = """
from Trade#window.time(10 sec)
select symbol, sum(volume) as volume
group by symbol
insert into Results;
"""


class SiddhiTest(EngineTest):
    engine = "siddhi"

    def test_it_conforms(self) -> None:
        self.assert_conforms(200, {"aggregate-corners", "sliding-float-sum"})

    def test_listed_queries_are_right_or_declined(self) -> None:
        texts = [*listed.NETWORKS, *listed.SELECTS, *listed.WINDOWS, *listed.JOINS, *listed.PATTERNS]
        comparison = self.compare([Query(text, frozenset()) for text in texts], INPUTS[:1])
        self.assertGreaterEqual(len(comparison.answered), 28)

    def test_random_queries_are_right_or_declined(self) -> None:
        random = Random(SEED)
        comparison = self.compare([plain(random) for _ in range(COUNT)], INPUTS)
        self.assertGreater(len(set(comparison.answered)), COUNT // 2)

    def test_cepben_s_workloads_are_ok_and_can_be_paced(self) -> None:
        self.assert_is_ok_and_paced(CEPBEN)

    def test_the_rules_that_it_accepts_are_right(self) -> None:
        self.assertGreaterEqual(self.right_rules(), 10)

    def test_own_text_is_run_on_a_true_clock(self) -> None:
        self.assertEqual(self.own_text_status(OWN_TEXT), "ok")

    def test_own_text_stays_within_its_app(self) -> None:
        for text, reason in [
            ("@sink(type='log') define stream Results (symbol string, volume long);" + OWN_TEXT, "`@ sink`"),
            ("define trigger Tick at every 1 sec;" + OWN_TEXT, "`define trigger`"),
            ("from Trade select '${LANG}' as symbol, volume insert into Results;", "reads the environment"),
            ("from Trade select symbol, java('System.nanoTime') as n insert into Results;", "no System.nanoTime"),
            ("from Trade select volume, symbol insert into Results;", "`volume` of the results is no string"),
        ]:
            self.assertIn(reason, results(self.with_own_text(text), "-e", "siddhi").stderr)


if __name__ == "__main__":
    unittest.main()
