"""Flink SQL against the oracle."""

import os
import unittest
from random import Random

import listed_queries as listed
from agreement import SEED, results
from engine_checks import CEPBEN, OWN
from flink_checks import INPUTS, FlinkChecks, queries
from random_flink_queries import row_pattern, sql_window
from random_workloads import join, select

COUNT = int(os.environ.get("COUNT", "10"))

STATEFUL = [
    "SELECT n, k, v * 2 AS twice FROM A WHERE v > 0",
    "SELECT k, sum(twice) AS total FROM q0 WINDOW SLIDING 3 EVENTS GROUP BY k",
    "SELECT k, total FROM q1 WHERE total > 20",
    "SELECT k, count(DISTINCT s), first(v), window_start FROM B WINDOW TUMBLING 7ns GROUP BY k",
    "SELECT k, max(x), window_start, window_end FROM B WINDOW HOPPING 3ms EVERY 1ms GROUP BY k",
    "SELECT k, count(*), window_start, window_end FROM C WINDOW SESSION 4ns GROUP BY k",
    "SELECT v, row_number() FROM A WINDOW TUMBLING 30ns GROUP BY v, k HAVING v > 0 ORDER BY max(x) DESC LIMIT 2 BY k",
    "SELECT n, v, window_end FROM A WINDOW TUMBLING 15ns ORDER BY v DESC LIMIT 2 BY k",
    "SELECT l.n, r.n FROM q0 l FULL JOIN C r ON l.k = r.k AND l.twice < r.v WITHIN 4ns",
    (
        "SELECT * FROM A MATCH_RECOGNIZE (PARTITION BY k MEASURES Top.n AS top, count(Down.*) AS falls "
        "PATTERN (Top Down+ Up) DEFINE Down AS v < PREV(v), Up AS v > PREV(v))"
    ),
]
OWN_TEXT = """
SELECT symbol, SUM(volume) OVER (
  PARTITION BY symbol ORDER BY _rowtime RANGE BETWEEN INTERVAL '9.999' SECOND PRECEDING AND CURRENT ROW)
FROM Trade
"""


class FlinkSqlTest(FlinkChecks):
    engine = "flink-sql"

    def with_own_text(self, own: str) -> str:
        # Flink's `OVER` loses a row at time 0.
        return super().with_own_text(own).replace("[[source]]", '[[source]]\nstart = "1s"')

    def test_it_conforms(self) -> None:
        self.assert_conforms(100, {"aggregate-corners", "sliding-float-sum"})

    def test_every_kind_of_query_that_the_manual_lists_is_accepted_and_right(self) -> None:
        wanted = queries([*STATEFUL, *(text for text in listed.SELECTS if "THROTTLE" not in text)])
        answered = self.compare(wanted, INPUTS[:1]).answered
        self.assertEqual([query.text for query in wanted if query not in answered], [])

    def test_random_selects_windows_and_joins_are_right(self) -> None:
        random = Random(SEED)
        drawn = [draw(random) for draw in [select, sql_window, sql_window, join] for _ in range(COUNT)]
        self.assertGreater(len(set(self.compare(drawn, INPUTS).answered)), len(drawn) * 2 // 3)

    def test_random_row_patterns_are_right_or_declined(self) -> None:
        random = Random(SEED)
        comparison = self.compare([row_pattern(random) for _ in range(12 * COUNT)], INPUTS[:1])
        self.assertGreater(len(comparison.answered), COUNT)

    def test_cepben_s_filters_are_ok_and_can_be_paced(self) -> None:
        self.assert_is_ok_and_paced(CEPBEN[:1])

    def test_the_rules_that_it_accepts_are_right(self) -> None:
        self.assertGreaterEqual(self.right_rules(), 9)

    def test_a_sliding_window_of_time_needs_the_option(self) -> None:
        self.assertIn("sliding=range", results(OWN, "-e", self.engine).stderr)
        due, given = results(OWN).stdout, results(OWN, "-e", self.engine + ":sliding=range").stdout
        self.assertEqual((len(due.splitlines()), sorted(due.splitlines())), (2000, sorted(given.splitlines())))

    def test_own_text_is_run_on_a_true_clock(self) -> None:
        self.assertEqual(self.own_text_status(OWN_TEXT), "ok")

    def test_own_text_is_one_query_whose_results_are_final(self) -> None:
        for text, reason in [
            ("CREATE TEMPORARY FUNCTION f AS 'java.lang.String'", "only accepts a single SQL query"),
            ("SELECT symbol, SUM(volume) FROM Trade GROUP BY symbol", "update changes"),
            ("SELECT volume, symbol FROM Trade", "column 1"),
        ]:
            self.assertIn(reason, results(self.with_own_text(text), "-e", self.engine).stderr)

    def test_it_is_right_on_threads_and_across_crashes(self) -> None:
        self.assert_is_right_on_threads_and_across_crashes(STATEFUL)

    def test_its_servers_listen_on_loopback_only(self) -> None:
        self.assert_listens_on_loopback_only()


if __name__ == "__main__":
    unittest.main()
