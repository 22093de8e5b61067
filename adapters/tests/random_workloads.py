"""Random events, and random queries of the kinds that Flink states as cepbench does."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

STREAMS = ["A", "B", "C"]
LINKS = ["STRICT", "NEXT", "ANY"]
TEXTS = ("a", "Ab", "ba%", "é", "\uff5e", "\U0001f600", "abab")


@dataclass(frozen=True)
class Query:
    text: str
    features: frozenset[str]
    """What the query exercises, so that a test can demand results for each."""
    stop_ns: int | None = None


@dataclass(frozen=True)
class Input:
    disorder_ns: int
    first_ns: int
    batch_size: int
    events: int = 150
    texts: tuple[str, ...] = TEXTS


def workload(random: Random, queries: list[Query], shape: Input) -> str:
    """Returns a workload file whose events have equal times, nulls and disorder."""

    def or_null(value: object) -> str:
        return "" if random.random() < 0.08 else str(value)

    rows = ["type,ts,n,k,v,x,s,b"]
    time_ns = shape.first_ns
    for number in range(shape.events):
        time_ns += random.choice([0, 1, 1, 2])
        fields = [
            or_null(random.randrange(2)),
            or_null(random.randrange(-2, 8)),
            or_null(random.randrange(-8, 24) / 4),
            or_null(random.choice(shape.texts)),
            or_null(random.choice(["true", "false"])),
        ]
        head = [random.choice("AABBC"), time_ns - random.randint(0, shape.disorder_ns), number]
        rows.append(",".join([*map(str, head), *fields]))

    schema = '{ n = "int", k = "int", v = "int", x = "float", s = "string", b = "bool" }'
    lines = [f"batch_size = {shape.batch_size}", "[stream]"]
    lines += [f"{stream} = {schema}" for stream in STREAMS]
    lines += ["[[source]]", 'stream_column = "type"', 'time = "ts"', 'time_unit = "ns"']
    lines += ["csv = '''", *rows, "'''"]
    for query in queries:
        lines += ["[[query]]", f"text = {json.dumps(query.text, ensure_ascii=False)}"]
        if query.stop_ns is not None:
            lines.append(f'stop = "{query.stop_ns}ns"')
    return "\n".join(lines) + "\n"


def pattern(random: Random, is_fixed: bool = False) -> Query:
    """Its items tell apart any two matches that bind different events. A fixed one has matches of one length."""
    features: set[str] = set()

    def pick(options: dict[str, str]) -> str:
        feature = random.choice(list(options))
        features.add(feature)
        return options[feature]

    def condition(place: int) -> str:
        options = {"no condition": "", "own fields": f"[v < {random.randint(2, 7)}]"}
        if place > 0:
            earlier = f"e{random.randrange(place)}"
            options["prev"] = "[v >= prev(v)]"
            options["earlier step"] = f"[v <> coalesce({earlier}.v, 0)]"
            options["aggregate"] = f"[count({earlier}) + v > 2]"
        return pick(options)

    def negation(place: int, streams: list[str]) -> str:
        return f"NOT {random.choice(streams)} not{place}{condition(place)}"

    links = random.choice([LINKS, ["NEXT"], ["NEXT", "ANY"], ["STRICT"]]) if is_fixed else LINKS
    steps: list[str] = []
    items: list[str] = []
    repeats = 0
    follows_plain_step = False
    count = random.randint(1, 4)
    for place in range(count):
        stream = random.choice(STREAMS)
        repeat = ""
        if repeats < 2 and random.random() < 0.5:
            repeats += 1
            quantifiers = ["+", "{2}", "{2,}", "{1,3}", *(["?", "*", "{0,2}"] if place else [])]
            repeat = pick({each: each for each in (["", "{2}"] if is_fixed else quantifiers)})
        is_optional = repeat in ["?", "*", "{0,2}"]
        if follows_plain_step and not is_optional and random.random() < 0.2:
            features.add("NOT")
            steps.append(negation(place, [other for other in STREAMS if other != stream]))
        follows_plain_step = not repeat
        if repeat not in ["", "?"]:
            repeat += " " + pick({f"{link} in a repeat": link for link in links})
        link = pick({link: link for link in links}) if place else ""
        steps.append(f"{link} {stream} e{place}{repeat}{condition(place)}".strip())
        items += [f"count(e{place})", f"sum(e{place}.n * e{place}.n)", f"e{place}.n"]

    # Without a limit, these have more matches than a test can hold.
    needs_limit = repeats > 1 or any("ANY" in feature for feature in features)
    if follows_plain_step and random.random() < 0.15:
        features.add("final NOT")
        steps.append(negation(count, STREAMS))
        needs_limit = True
    within = {"within": f"WITHIN {random.randint(3, 8)}ns", "inclusive": "WITHIN 4ns INCLUSIVE"}
    clauses = [
        pick({"one partition": "", "key": "PARTITION BY k", "two keys": "PARTITION BY k, b"}),
        pick(within if needs_limit else {**within, "no limit": ""}),
        pick({"KEEP ALL": "", "KEEP FIRST": "KEEP FIRST"}) if is_fixed and random.random() < 0.3 else "",
        pick({"first as target": "", "TARGET": f"TARGET e{random.randrange(count)}"}),
        pick({"all matches": "", "WHERE": "WHERE e0.n % 3 <> 0"}),
    ]
    text = f"SELECT {', '.join(items)} FROM PATTERN {' -> '.join(steps)} {' '.join(clauses)}"
    return Query(text, frozenset(features))


def expression(random: Random, kind: str, depth: int = 3) -> str:
    """Returns an expression of the kind `int`, `float`, `text` or `bool`."""
    leaves = {
        "int": ["v", "k", "time", "3", "9223372036854775807"],
        "float": ["x", "x", "0.5", "1e308"],
        "text": ["s", "s", "'ab'", "'\uff5e'"],
        "bool": ["b", "TRUE"],
    }
    comparisons = ["=", "<>", "<", "<=", ">", ">="]
    shapes = {
        "int": [*(f"@int {sign} @int" for sign in "+-*/%"), "abs( @int )", "- @int", "length( @text )"],
        "float": [*(f"@float {sign} @float" for sign in "+-*/%"), "abs( @float )", "- @float", "@int * x"],
        "text": ["@text || @text", "lower( @text )", "upper( @text )"],
        "bool": [
            *(f"@{of} {random.choice(comparisons)} @{of}" for of in ["int", "float", "text"]),
            *["@bool AND @bool", "@bool OR @bool", "NOT @bool", "@float IS NULL", "@int IN (1, k, 5)"],
            "@text LIKE " + random.choice(["'%b'", "'_'", "'a%b%'", "'%ab_b'", "s"]),
        ],
    }
    if depth == 0 or random.random() < 0.2:
        return random.choice(leaves[kind])
    of_any_kind = [f"coalesce( @{kind} , @{kind} )", f"CASE WHEN @bool THEN @{kind} ELSE @{kind} END"]
    words = random.choice(shapes[kind] + of_any_kind).split()
    filled = [expression(random, word[1:], depth - 1) if word[0] == "@" else word for word in words]
    return f"({' '.join(filled)})"


def select(random: Random) -> Query:
    def branch() -> str:
        items = ", ".join(expression(random, kind) for kind in ["int", "float", "text", "bool"])
        where = f"v > 4 OR {expression(random, 'bool')}"
        return f"SELECT {items} FROM {random.choice(STREAMS)} WHERE {where}"

    feature = random.choice(["select", "UNION ALL", "stop"])
    text = f"{branch()} UNION ALL {branch()}" if feature == "UNION ALL" else branch()
    return Query(text, frozenset([feature]), 60 if feature == "stop" else None)


def window(random: Random, has_extremes: bool = True) -> Query:
    size = random.randint(1, 9)
    spans = {
        "tumbling time": f"TUMBLING {size}ns",
        "hopping": f"HOPPING {size}ns EVERY {random.randint(1, 6)}ns",
        "sliding time": f"SLIDING {size}ns",
        "tumbling events": f"TUMBLING {size} EVENTS",
        "sliding events": f"SLIDING {size} EVENTS",
    }
    feature = random.choice(list(spans))
    keys = random.choice([[], ["k"], ["x * 0"], ["b", "length(s)"]])
    extremes = ["min(s), max(x)"] if has_extremes else []
    items = [*keys, "count(*), count(v), count(DISTINCT s), sum(v), sum(x), avg(x)", *extremes]
    items.append("first(v), last(s), avg(9223372036854775807 - n), sum(9223372036854775807 - n)")
    if feature in ["tumbling time", "hopping"]:
        items.append("window_start, window_end")
    clauses = [
        random.choice(["", "WHERE v > 1"]),
        f"WINDOW {spans[feature]}",
        f"GROUP BY {', '.join(keys)}" if keys else "",
        random.choice(["", "HAVING max(v) > 3" if has_extremes else "HAVING sum(v) > 3"]),
    ]
    text = f"SELECT {', '.join(items)} FROM {random.choice(STREAMS)} {' '.join(clauses)}"
    return Query(text, frozenset([feature]))


def join(random: Random) -> Query:
    feature = random.choice(["join by time", "join by count", "LOOKUP"])
    equalities = ["ON l.k = r.k", "ON r.b = l.b AND l.k + 1 = abs(r.v)"]
    if feature == "LOOKUP":
        left, right = random.sample(STREAMS, 2)
        pairing = f"LOOKUP {right} r {random.choice(equalities)}"
    else:
        left, right = random.choices(STREAMS, k=2)
        on = random.choice([*equalities, "", "ON l.v < r.v", "ON l.k = r.k AND l.s <> r.s"])
        unit = "ns" if feature == "join by time" else " EVENTS"
        pairing = f"JOIN {right} r {on} WITHIN {random.randint(1, 5)}{unit}"
    where = random.choice(["", "WHERE l.x < r.x"])
    text = f"SELECT l.n, r.n, l.s, r.x, r.b FROM {left} l {pairing} {where}"
    return Query(text, frozenset([feature, *(["self-join"] if left == right else [])]))


def plain(random: Random) -> Query:
    """Of the kinds that an engine with few aggregates and no varying repeats can state."""
    kind = random.choice(["select", "window", "join", "pattern", "pattern"])
    if kind == "window":
        return window(random, has_extremes=random.random() < 0.3)
    if kind == "pattern":
        return pattern(random, is_fixed=True)
    return select(random) if kind == "select" else join(random)


def relational(random: Random) -> Query:
    kinds: list[Callable[[Random], Query]] = [select, window, join]
    return random.choice(kinds)(random)
