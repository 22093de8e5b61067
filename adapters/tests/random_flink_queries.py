"""Random queries near the edge of what the Flink adapters accept, where a wrong rule would show."""

from random import Random

from random_workloads import Query

# Some of these exclude each other, and some do not.
CONDITIONS = ["v < 3", "v >= 3", "v > 4", "v = 4", "b", "NOT b", "v < PREV(v)", "v >= PREV(v)"]
REPEATS = ["", "", "", "{2}", "+", "{2,}", "{1,3}", "*", "?", "{0,2}"]


def conditions(random: Random, count: int) -> list[str]:
    """Each is likely to exclude the one before it."""
    places = [random.randrange(len(CONDITIONS) - 2)]
    while len(places) < count:
        places.append(places[-1] ^ 1 if random.random() < 0.6 else random.randrange(len(CONDITIONS)))
    return [CONDITIONS[place] for place in places]


def row_pattern(random: Random) -> Query:
    names = "PQRS"[: random.randint(2, 4)]
    repeats = [random.choice(REPEATS) for _ in names[1:]] + [random.choice(["", "", "{2}", "+?"])]
    terms = [
        name + repeat + ("?" if repeat in ["+", "*", "{1,3}"] and random.random() < 0.4 else "")
        for name, repeat in zip(names, repeats, strict=True)
    ]
    definitions = [
        f"{name} AS {condition}" + random.choice(["", "", " AND x <> FIRST(x, 0) + 1", " AND sum(v) < 14"])
        for name, condition in zip(names, conditions(random, len(names)), strict=True)
    ]
    measures = [f"count({name}.*) AS rows{name}, {name}.n AS last{name}, sum({name}.x) AS sum{name}" for name in names]
    skip = random.choice(["PAST LAST ROW", "TO NEXT ROW", f"TO FIRST {names[1]}", f"TO LAST {names[-1]}"])
    clauses = [
        random.choice(["", "PARTITION BY k"]),
        f"MEASURES FIRST(n) AS opening, max(v) AS most, {', '.join(measures)} AFTER MATCH SKIP {skip}",
        f"PATTERN ({' '.join(terms)}) {random.choice(['', 'WITHIN 12ns', 'WITHIN 25ns'])}",
        f"DEFINE {', '.join(definitions)}",
    ]
    return Query(f"SELECT * FROM A MATCH_RECOGNIZE ({' '.join(clauses)})", frozenset())


def skipping_pattern(random: Random) -> Query:
    count = random.randint(2, 4)
    repeats = [random.choice(["", "{2}", "+"])] + [random.choice(REPEATS[:7]) for _ in range(count - 2)] + [""]
    steps = [
        f"{random.choice(['', '', 'STRICT']) if place else ''} A e{place}{repeats[place]}[{condition}]"
        for place, condition in enumerate(conditions(random, count))
    ]
    items = ", ".join(f"count(e{place}), e{place}.n" for place in range(count))
    clauses = [
        random.choice(["", "PARTITION BY k"]),
        random.choice(["", "WITHIN 15ns"]),
        f"USING {random.choice(['STRICT', 'STRICT', 'NEXT'])} AFTER MATCH {random.choice(['SKIP', 'SKIP', 'ONCE'])}",
    ]
    return Query(f"SELECT {items} FROM PATTERN {' -> '.join(steps)} {' '.join(clauses)}", frozenset())


def sql_window(random: Random) -> Query:
    """Its spans and aggregates are those that Flink SQL has."""
    size = random.randint(2, 9)
    span = random.choice(
        [
            f"TUMBLING {size}ns",
            f"HOPPING {size * random.randint(1, 3)}ns EVERY {size}ns",
            f"SESSION {size}ns",
            f"SLIDING {size - 1} EVENTS",
            f"TUMBLING {size - 1} EVENTS",
            "RUNNING",
        ]
    )
    keys = random.choice([[], ["k"], ["x * 0"], ["b", "length(s)"]])
    aggregates = ["count(v)", "count(DISTINCT s)", "sum(v)", "sum(x)", "avg(v)", "min(s)", "max(x)", "min(b)"]
    aggregates += ["var_pop(x)", "stddev(x)", "median(x)", "count(*) FILTER (WHERE b)"]
    if not span.startswith(("HOPPING", "SESSION")):
        aggregates += ["first(v)", "last(s)"]
    items = [*keys, "count(*)", *random.sample(aggregates, 4)]
    if span.endswith("ns"):
        items += ["window_start", "window_end"]
    clauses = [
        random.choice(["", "WHERE v > 1"]),
        f"WINDOW {span}",
        f"GROUP BY {', '.join(keys)}" if keys else "",
        random.choice(["", "HAVING max(v) > 3"]),
    ]
    return Query(f"SELECT {', '.join(items)} FROM {random.choice('ABC')} {' '.join(clauses)}", frozenset())
