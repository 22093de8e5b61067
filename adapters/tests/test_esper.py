"""Esper against the oracle. It must have been installed in the folder that CEPBENCH_DATA names."""

import os
import unittest
from pathlib import Path
from random import Random

import listed_queries as listed
from agreement import SEED, Comparison
from random_workloads import TEXTS, Input, Query, pattern, relational, workload

ESPER = Path(os.environ["CEPBENCH_DATA"], "engines", "esper")
COUNT = int(os.environ.get("COUNT", "60"))

# Esper's `min` and `max` order texts as Java does, in which U+FF5E comes after U+1F600.
ORDERED_ALIKE = tuple(text for text in TEXTS if text != "\uff5e")
INPUTS = [
    Input(disorder_ns=4, first_ns=-70, batch_size=7, events=300, texts=ORDERED_ALIKE),
    Input(disorder_ns=0, first_ns=1_700_000_000_000_000_000, batch_size=1, texts=ORDERED_ALIKE),
]


class EsperTest(unittest.TestCase):
    def compare(self, queries: list[Query], shapes: list[Input]) -> Comparison:
        comparison = Comparison()
        for shape in shapes:
            comparison.add(ESPER, workload(Random(SEED), queries, shape), queries)
        faults = [f"{query.text}\n    {why}" for query, why in comparison.declined.items() if "the EPL" in why]
        self.assertFalse(comparison.differences + faults, "\n" + "\n".join(comparison.differences + faults))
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


if __name__ == "__main__":
    unittest.main()
