"""Esper against the oracle. It must have been installed in the folder that CEPBENCH_DATA names."""

import json
import os
import unittest
from random import Random

import listed_queries as listed
from agreement import SEED, answers, results
from engine_checks import CEPBEN, EngineTest
from random_workloads import TEXTS, Input, Query, pattern, relational

COUNT = int(os.environ.get("COUNT", "60"))

# Esper's `min` and `max` order texts as Java does, in which U+FF5E comes after U+1F600.
ORDERED_ALIKE = tuple(text for text in TEXTS if text != "\uff5e")
INPUTS = [
    Input(disorder_ns=4, first_ns=-70, batch_size=7, events=300, texts=ORDERED_ALIKE),
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000, batch_size=1, texts=ORDERED_ALIKE),
]
# `v` has ties and nulls, so these show that the earliest event wins, and that a null is no candidate.
EXTREMES = [
    "SELECT k, max_by(n, v), min_by(s, v), min_by(n, x * 0), min_by(n, b), "
    f"max_by(x, s) FILTER (WHERE b OR v > 3) FROM A WINDOW {span} GROUP BY k"
    for span in ["RUNNING", "SLIDING 4 EVENTS", "SLIDING 9ns", "TUMBLING 3 EVENTS", "TUMBLING 20ns", "SESSION 3ns"]
]


class EsperTest(EngineTest):
    engine = "esper"

    def test_it_conforms(self) -> None:
        self.assert_conforms(300, {"aggregate-corners", "sliding-float-sum"})

    def test_every_kind_of_query_that_the_manual_lists_is_accepted_and_right(self) -> None:
        texts = [*listed.NETWORKS, *listed.SELECTS, *listed.WINDOWS, *listed.JOINS, *listed.PATTERNS, *EXTREMES]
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

    def test_cepben_s_workloads_are_ok_and_can_be_paced(self) -> None:
        self.assert_is_ok_and_paced(CEPBEN)

    def test_two_thirds_of_the_rules_are_right(self) -> None:
        self.assertGreaterEqual(self.right_rules(), 15)

    def test_the_kit_keeps_texts_apart_that_are_nearly_alike(self) -> None:
        # The kit shares short texts through a table of 4,096, so these collide, and lie on both sides of its limits.
        stems = ["x" * length for length in range(18)]
        texts = [stem + end for stem in stems for end in ["", "\0", "é", *map(str, range(400))]] * 2
        rows = "\n".join(json.dumps({"text": text}) for text in texts)
        source = f"[[source]]\nrate = 1000\njsonl = '''\n{rows}\n'''"
        text = f"stream.A.text = 'string'\n{source}\n[[query]]\nname = 'q'\ntext = 'SELECT text FROM A'"
        self.assertEqual([row[3] for row in sorted(answers(text, "-e", "esper")["q"])], texts)

    def test_own_text_is_run_on_a_true_clock(self) -> None:
        own = "select symbol, sum(volume), _id from Trade#time(10 sec) group by symbol"
        self.assertEqual(self.own_text_status(own), "ok")

    def test_own_text_cannot_reach_into_java(self) -> None:
        for text in [
            "select symbol, java.lang.System./* */nanoTime() from Trade",
            "select symbol, System.lineSeparator().length() from Trade",
            "select symbol.getClass().getName(), volume from Trade",
            "select symbol, volume from Trade where new Object() is not null",
        ]:
            done = results(self.with_own_text(text), "-e", "esper")
            self.assertIn("may not reach into Java", done.stderr, text)


if __name__ == "__main__":
    unittest.main()
