"""A query as one SELECT over whole tables.

A stream's table has its fields `f0`.., the time `t`, `trig` and `targ`. So has each SELECT, in that order.
"""

from typing import Any

from cepbench_kit import NO_TRIGGER, Declined, Expr, Query, Source, case_of

from .expressions import TYPES, Leaves, Writer, column, of_event

# A null trigger is last, and is stored as -1.
TRIGGER_ORDER = f"nullif(trig, {NO_TRIGGER}) NULLS LAST"


def table_name(source: Source) -> str:
    return f"{'query' if source.is_derived else 'stream'}{source.number}"


def names(field_count: int) -> list[str]:
    return [*map(column, range(field_count)), "t", "trig", "targ"]


class Translation:
    def __init__(self, query: Query, field_counts: dict[Source, int]) -> None:
        self.query = query
        self.field_counts = field_counts
        self.sql = Writer(query)
        self.sources: set[Source] = set()
        """What the statement reads, once it has been written."""

    def statement(self) -> str:
        body = self.query.body
        match self.query.kind:
            case "Select":
                return "\nUNION ALL\n".join(map(self.branch, body))
            case "Window":
                return self.window(body)
            case "Ranking":
                return self.ranking(body)
            case "Join":
                return self.join(body)
        raise Declined("DuckDB has no pattern matching")

    def select(self, items: list[int], leaves: Leaves, stamp: tuple[str, str, str]) -> str:
        values = [
            f"{self.sql.at(item, leaves)}::{TYPES[field.type]}"
            for item, field in zip(items, self.query.columns, strict=True)
        ]
        values += [f"({part})::BIGINT" for part in stamp]
        return "SELECT " + ", ".join(
            f"{value} AS {name}" for value, name in zip(values, names(len(items)), strict=True)
        )

    def events(self, source: dict[str, int], condition: int | None = None) -> str:
        """The events that the query sees, and that pass a condition."""
        self.sources.add(Source.of(source))
        conditions = [self.sql.at(condition)]
        if self.query.start_ns is not None:
            conditions.append(f"t >= {self.query.start_ns}")
        if self.query.stop_ns is not None:
            conditions.append(f"t < {self.query.stop_ns}")
        return f"(SELECT * FROM {table_name(Source.of(source))} WHERE {' AND '.join(conditions)})"

    def numbered(self, source: dict[str, int], condition: int | None = None) -> str:
        """As `events`, with each one's place `n` in the order in which queries see them."""
        order = ["t", "trig"]
        if Source.of(source).is_derived:
            fields = (f"{column(place)} NULLS FIRST" for place in range(self.field_counts[Source.of(source)]))
            order = ["t", TRIGGER_ORDER, *fields, "targ"]
        return f"(SELECT *, row_number() OVER (ORDER BY {', '.join(order)}) AS n FROM {self.events(source, condition)})"

    def branch(self, branch: dict[str, Any]) -> str:
        if branch["throttle"] is not None:
            raise Declined("SQL cannot state THROTTLE without recursion")
        select = self.select(branch["items"], of_event, ("t", "trig", "targ"))
        return f"{select}\nFROM {self.events(branch['source'], branch['filter'])}"

    def window(self, window: dict[str, Any]) -> str:
        keys = [f"k{place}" for place in range(len(window["group_by"]))]
        computed = "".join(f", {self.sql.at(key)} AS k{place}" for place, key in enumerate(window["group_by"]))
        members = f"(SELECT *{computed} FROM {self.numbered(window['source'], window['filter'])})"
        span, size = case_of(window["span"])
        unit, amount = case_of(size) if span in ("Tumbling", "Sliding") else (None, 0)
        if span in ("Sliding", "Running"):
            windows = self.frames(members, keys, unit, amount)
        elif unit == "Events":
            windows = self.counted(members, keys, amount)
        elif span == "Session":
            windows = self.sessions(members, keys, size)
        else:
            hop = size if span == "Hopping" else {"length": amount, "every": amount}
            windows = self.grouped(in_spans(members, hop), [*keys, "start"], f"start + {hop['length'] - 1}", NO_TRIGGER)
        passed = f"(SELECT * FROM {windows} WHERE {self.sql.at(window['having'], of_window)})"
        if window["top"] is not None:
            passed = self.top(passed, window["top"], [f"{key} NULLS FIRST" for key in keys])
        return f"{self.select(window['items'], of_window, ('last_t', 'last_trig', 'first_targ'))}\nFROM {passed}"

    def aggregates(self, frame: str) -> str:
        each = enumerate(self.query.aggregates)
        values = "".join(f"{self.sql.aggregate(aggregate, frame)} AS a{place}, " for place, aggregate in each)
        return f"{values}arg_min(targ, n){frame} AS first_targ"

    def grouped(self, members: str, keys: list[str], time: str, trigger: object, more: str = "") -> str:
        groups = ", ".join(keys)
        stamp = f"{time} AS last_t, {trigger} AS last_trig"
        return f"(SELECT {groups}, {stamp}, {self.aggregates('')}\nFROM {members}\nGROUP BY {groups}{more})"

    def frames(self, members: str, keys: list[str], unit: str | None, amount: int) -> str:
        """A window for each event. A RANGE over times would take in later events of the same time."""
        reach = "UNBOUNDED" if unit is None else str(amount - 1)
        if unit == "Duration":
            recent = (
                f"count(*) OVER ({partition(keys)} ORDER BY t RANGE BETWEEN {amount - 1} PRECEDING AND CURRENT ROW)"
            )
            same_time_later = f"row_number() OVER ({partition([*keys, 't'])} ORDER BY n DESC)"
            members, reach = f"(SELECT *, {recent} - {same_time_later} AS earlier FROM {members})", "earlier"
        frame = f"{partition(keys)} ORDER BY n ROWS BETWEEN {reach} PRECEDING AND CURRENT ROW"
        stamp = "t AS last_t, trig AS last_trig"
        return f"(SELECT *, {stamp}, {self.aggregates(' OVER frame')}\nFROM {members}\nWINDOW frame AS ({frame}))"

    def counted(self, members: str, keys: list[str], count: int) -> str:
        turn = f"(row_number() OVER ({partition(keys)} ORDER BY n) - 1) // {count}"
        members = f"(SELECT *, {turn} AS turn FROM {members})"
        return self.grouped(members, [*keys, "turn"], "max(t)", "arg_max(trig, n)", f" HAVING count(*) = {count}")

    def sessions(self, members: str, keys: list[str], gap_ns: int) -> str:
        over = f"OVER ({partition(keys)} ORDER BY n ROWS UNBOUNDED PRECEDING)"
        marked = f"(SELECT *, coalesce(lag(t) {over} <= t - {gap_ns}, TRUE) AS opens FROM {members})"
        started = f"(SELECT *, max(t) FILTER (opens) {over} AS start FROM {marked})"
        return self.grouped(started, [*keys, "start"], f"max(t) + {gap_ns - 1}", NO_TRIGGER)

    def ranking(self, ranking: dict[str, Any]) -> str:
        members = in_spans(self.numbered(ranking["source"], ranking["filter"]), ranking["span"])
        members = f"(SELECT *, start + {ranking['span']['length'] - 1} AS last_t FROM {members})"
        select = self.select(ranking["items"], of_window, ("last_t", str(NO_TRIGGER), "targ"))
        return f"{select}\nFROM {self.top(members, ranking['top'], ['n'])}"

    def top(self, candidates: str, top: dict[str, Any], ties: list[str]) -> str:
        order = [
            f"{self.sql.at(key['expr'], of_window)} {'DESC' if key['descending'] else 'ASC'} NULLS LAST"
            for key in top["order_by"]
        ]
        lists = partition(["start", *(self.sql.at(key, of_window) for key in top["by"])])
        place = f"row_number() OVER ({lists} ORDER BY {', '.join(order + ties)})"
        rank = f"rank() OVER ({lists} ORDER BY {', '.join(order)})" if top["with_ties"] else "place"
        return f"(SELECT *, {place} AS place FROM {candidates}\nQUALIFY {rank} <= {top['limit']})"

    def join(self, join: dict[str, Any]) -> str:
        pairing, extent = case_of(join["pairing"])
        unit, amount = case_of(extent) if pairing == "Within" else (None, 0)
        on = self.sql.at(join["on"], of_pair)
        sides = self.sides(join)
        where = self.sql.at(join["filter"], of_pair)
        if unit is None:
            return f"{sides}\n{self.lookup(join, on)} WHERE {where}"
        if unit == "Duration":
            near = f"r.t > l.t - {amount} AND r.t < l.t + {amount}"
        else:
            # `seen` counts the other side's earlier events.
            near = f"CASE WHEN l.place > r.place THEN l.seen - r.n ELSE r.seen - l.n END < {amount}"
        is_left_later = "l.place > r.place"
        time = (
            f"CASE WHEN l.t IS NULL OR r.t IS NULL THEN coalesce(l.t, r.t) + {amount - 1} ELSE greatest(l.t, r.t) END"
        )
        trigger = f"CASE WHEN {is_left_later} THEN l.trig WHEN r.place > l.place THEN r.trig ELSE {NO_TRIGGER} END"
        target = f"CASE WHEN {is_left_later} THEN r.targ ELSE coalesce(l.targ, r.targ) END"
        kind = (join["outer"] or "Inner").upper()
        select = self.select(join["items"], of_pair, (time, trigger, target))
        return f"{sides}\n{select}\nFROM l {kind} JOIN r ON {on} AND {near} AND l.place <> r.place\nWHERE {where}"

    def sides(self, join: dict[str, Any]) -> str:
        """The tables `l` and `r`, with each event's `place` among both, and the other side's events `seen` by then."""
        left, right = self.numbered(join["left"]), self.numbered(join["right"])
        if join["left"] == join["right"]:
            return f"WITH l AS (SELECT *, n AS place, n - 1 AS seen FROM {left}), r AS (FROM l)"
        rank = int(Source.of(join["left"]) > Source.of(join["right"]))
        both = f"SELECT t, trig, n, {rank} AS side FROM lefts UNION ALL SELECT t, trig, n, {1 - rank} FROM rights"
        place = f"row_number() OVER (ORDER BY t, {TRIGGER_ORDER}, side, n)"
        placed = "SELECT {0}.*, place, place - n AS seen FROM {0} JOIN places USING (n) WHERE side = {1}"
        return (
            f"WITH lefts AS {left},\nrights AS {right},\nplaces AS (SELECT side, n, {place} AS place FROM ({both})),\n"
            f"l AS ({placed.format('lefts', rank)}),\nr AS ({placed.format('rights', 1 - rank)})"
        )

    def lookup(self, join: dict[str, Any], on: str) -> str:
        select = self.select(join["items"], of_pair, ("l.t", "l.trig", "l.targ"))
        kind = "INNER" if join["outer"] is None else "LEFT"
        if join["on"] is not None and only_equates_sides(self.query.expr(join["on"])):
            return f"{select}\nFROM l ASOF {kind} JOIN r ON {on} AND l.place > r.place"
        latest = f"SELECT l.n AS left_n, max(r.n) AS right_n FROM l JOIN r ON {on} AND l.place > r.place GROUP BY l.n"
        return f"{select}\nFROM l {kind} JOIN ({latest}) ON l.n = left_n {kind} JOIN r ON r.n = right_n"


def only_equates_sides(condition: Expr) -> bool:
    if condition.kind == "And":
        return all(map(only_equates_sides, condition.operands))
    slots = {operand.detail[0] for operand in condition.operands if operand.kind == "Bound"}
    return condition.kind == "Equal" and slots == {0, 1}


def partition(keys: list[str]) -> str:
    return f"PARTITION BY {', '.join(keys)}" if keys else ""


def in_spans(members: str, hop: dict[str, int]) -> str:
    """Each event once for each span that holds it, with the span's `start`."""
    latest = f"floor_to(t, {hop['every']})"
    starts = (
        latest if hop["every"] == hop["length"] else f"unnest(range({latest}, t - {hop['length']}, -{hop['every']}))"
    )
    return f"(SELECT *, {starts} AS start FROM {members})"


def of_window(leaf: Expr) -> str:
    named = {"WindowStart": "start", "WindowEnd": "(last_t + 1)", "RowNumber": "place"}
    if leaf.kind in ("Aggregate", "GroupKey"):
        return f"{'a' if leaf.kind == 'Aggregate' else 'k'}{leaf.detail}"
    return named.get(leaf.kind) or of_event(leaf)


def of_pair(leaf: Expr) -> str:
    slot, place = leaf.detail
    return f"{'lr'[slot]}.{column(place)}"
