"""DuckDB against the oracle, and so the oracle against DuckDB. It must have been installed in CEPBENCH_DATA."""

import os
import unittest
from random import Random

import listed_queries as listed
from agreement import SEED
from engine_checks import CEPBEN, EngineTest
from random_workloads import Input, Query, relational

COUNT = int(os.environ.get("COUNT", "150"))
INPUTS = [
    Input(disorder_ns=4, first_ns=-70, batch_size=7, events=300),
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000, batch_size=100),
]
# What Esper declines, and so is not among the listed queries.
FURTHER = [
    "SELECT k, first(events), count(*) FROM q2 WINDOW SLIDING 3 EVENTS GROUP BY k",
    "SELECT a.n, b.events FROM q0 a LEFT LOOKUP q2 b ON a.k = b.k",
    "SELECT a.n, b.n FROM A a JOIN q0 b WITHIN 2 EVENTS",
    "SELECT l.n, r.n FROM A l LEFT LOOKUP A r ON l.v < r.v",
    "SELECT l.n, r.n FROM B l FULL JOIN B r ON l.v = r.v + 1 WITHIN 5ns",
    "SELECT n, row_number() FROM A WINDOW TUMBLING 15ns ORDER BY v DESC LIMIT 2 WITH TIES BY k",
    "SELECT v, row_number() FROM A WINDOW TUMBLING 20ns GROUP BY v ORDER BY count(*) DESC LIMIT 1 WITH TIES",
    "SELECT CAST(x AS int), CAST(v AS string), CAST(b AS string), CAST(x AS bool), CAST(b AS float) FROM A",
    "SELECT floor(x), ceil(x), sqrt(x), ln(x), pow(x, k), atan2(x, v), least(s, 'b') FROM A",
    "SELECT strpos(s, 'b'), split_part(s, 'b', v - 2), split_part('a,b', s, 1), regexp_like(s, '^a+b') FROM A",
]
LACKING = ["THROTTLE", "cidr_match", "regexp_extract", "substr", "round", "CAST(s AS"]


class DuckDbTest(EngineTest):
    engine = "duckdb"

    def answered(self, queries: list[Query]) -> list[Query]:
        comparison = self.compare(queries, INPUTS)
        self.assertEqual(comparison.declined, {})
        return comparison.answered

    def test_it_conforms(self) -> None:
        self.assert_conforms(300, {"aggregate-corners"})

    def test_cepben_s_filters_and_joins_are_ok_and_can_be_paced(self) -> None:
        self.assert_is_ok_and_paced(CEPBEN[:2])

    def test_every_kind_of_query_that_the_manual_lists_is_accepted_and_right(self) -> None:
        texts = [*listed.NETWORKS, *listed.SELECTS, *listed.WINDOWS, *listed.JOINS, *FURTHER]
        queries = [Query(text, frozenset()) for text in texts if not any(word in text for word in LACKING)]
        answered = self.answered(queries)
        self.assertEqual([query.text for query in queries if query not in answered], [])

    def test_random_selects_windows_and_joins_are_right(self) -> None:
        random = Random(SEED)
        answered = self.answered([relational(random) for _ in range(COUNT)])
        self.assertGreater(len(set(answered)), COUNT * 2 // 3)


if __name__ == "__main__":
    unittest.main()
