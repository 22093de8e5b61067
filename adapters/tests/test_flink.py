"""Flink's DataStream and FlinkCEP against the oracle."""

import os
import unittest
from random import Random

import listed_queries as listed
from agreement import SEED, answers, difference
from engine_checks import CEPBEN
from flink_checks import INPUTS, FlinkChecks, queries
from random_flink_queries import skipping_pattern
from random_workloads import pattern, relational

COUNT = int(os.environ.get("COUNT", "60"))

LACKING = [
    "KEEP",
    " AND C c",
    " OR C c",
    "NOT B x[v > 2] -> NOT",
    "MATCH_RECOGNIZE",
    "c{2,}[v < 6] USING",
    # A value of 2 fits both steps, so one attempt could overtake another.
    "b*[v > 1] -> A c[v < 3] USING STRICT AFTER MATCH SKIP",
]
ORDERED_READERS = [
    "SELECT a.n, a.k FROM PATTERN A a -> NOT B b[v > 4] PARTITION BY k WITHIN 4ns",
    "SELECT k, v FROM A UNION ALL SELECT k, v FROM A WHERE b UNION ALL SELECT k, n FROM q0",
    "SELECT k, first(v), last(v), ema(v, 0.5), min_by(v, k) FROM q1 WINDOW SLIDING 3 EVENTS GROUP BY k",
    "SELECT l.v, r.v FROM q1 l FULL JOIN q1 r ON l.k = r.k AND l.v < r.v WITHIN 3ns",
    "SELECT l.n, r.v FROM B l LOOKUP q1 r ON l.v < r.v",
    "SELECT a.n, b.v FROM PATTERN q0 a -> C b[v > 1] PARTITION BY k WITHIN 9ns",
    "SELECT v, row_number() FROM q1 WINDOW TUMBLING 15ns ORDER BY k DESC LIMIT 2 WITH TIES",
]
LISTED = [
    text
    for text in [*listed.NETWORKS, *listed.SELECTS, *listed.WINDOWS, *listed.JOINS, *listed.PATTERNS]
    if not any(words in text for words in LACKING)
]

MARKET = """
stream.Trade = { symbol = "string", price = "int", volume = "int" }

[[source]]
events = 20000
rate = 1000
fields.symbol = { zipf = [100, 0.8], format = "S{}" }
fields.price = { walk = 10000, step = { uniform = [-5, 5] }, per = "symbol" }
fields.volume = { uniform = [1, 1000] }

[[query]]
name = "big"
text = "SELECT symbol, price * volume AS worth, volume FROM Trade WHERE volume > 500"

[[query]]
name = "derived"
text = "SELECT symbol, count(*), sum(worth), sum(volume) FROM big WINDOW SLIDING 10s GROUP BY symbol"

[[query]]
name = "kleene"
text = '''
SELECT a.symbol, a.price, count(up), up.price, dip.price
FROM PATTERN Trade a -> Trade up{3,}[price > prev(price)] -> Trade dip[price < prev(price) AND price > a.price]
PARTITION BY symbol USING STRICT AFTER MATCH SKIP'''

[[query]]
name = "negation"
text = '''
SELECT a.symbol, a.price, b.price
FROM PATTERN Trade a[volume > 900] -> Trade b[price > a.price] -> NOT Trade c[price < a.price]
PARTITION BY symbol WITHIN 1s'''
"""


class FlinkTest(FlinkChecks):
    engine = "flink"

    def test_it_conforms(self) -> None:
        self.assert_conforms(300, set())

    def test_every_kind_of_query_that_the_manual_lists_is_accepted_and_right(self) -> None:
        for texts in [LISTED, ORDERED_READERS]:
            answered = self.compare(queries(texts), INPUTS[:1]).answered
            self.assertEqual([query.text for query in queries(texts) if query not in answered], [])

    def test_random_queries_are_right(self) -> None:
        random = Random(SEED)
        drawn = [draw(random) for draw in [relational, pattern] for _ in range(COUNT)]
        comparison = self.compare(drawn, INPUTS)
        self.assertEqual(comparison.declined, {})
        self.assertGreater(len(set(comparison.answered)), len(drawn) * 2 // 3)

    def test_random_patterns_with_after_match_are_right_or_declined(self) -> None:
        random = Random(SEED)
        comparison = self.compare([skipping_pattern(random) for _ in range(2 * COUNT)], INPUTS[:1])
        self.assertGreater(len(comparison.answered), COUNT // 2)

    def test_cepben_s_workloads_are_ok_and_can_be_paced(self) -> None:
        self.assert_is_ok_and_paced(CEPBEN)

    def test_two_thirds_of_the_rules_are_right(self) -> None:
        self.assertGreaterEqual(self.right_rules(), 19)

    def test_a_chain_a_repeat_and_an_absence_over_trades_are_right(self) -> None:
        due, given = answers(MARKET), answers(MARKET, "-e", self.engine)
        for name in ["derived", "kleene", "negation"]:
            self.assertTrue(due[name], name)
            self.assertIsNone(difference(due[name], given[name]), name)

    def test_it_is_right_on_threads_and_across_crashes(self) -> None:
        self.assert_is_right_on_threads_and_across_crashes(
            [*ORDERED_READERS, *listed.WINDOWS[:4], listed.SELECTS[-2], "SELECT l.n, r.n FROM A l JOIN B r WITHIN 4ns"]
        )

    def test_its_servers_listen_on_loopback_only(self) -> None:
        self.assert_listens_on_loopback_only()


if __name__ == "__main__":
    unittest.main()
