"""The language's expressions and aggregates in DuckDB's SQL."""

from collections.abc import Callable
from typing import Any

from cepbench_kit import Declined, Expr, Query, ValueType

TYPES = {ValueType.INT: "BIGINT", ValueType.FLOAT: "DOUBLE", ValueType.TEXT: "VARCHAR", ValueType.BOOLEAN: "BOOLEAN"}

# `finite` takes what is not finite for null, as the language does.
MACROS = """
CREATE MACRO wrapped(x) AS (((x + 9223372036854775808) & 18446744073709551615) - 9223372036854775808)::BIGINT;
CREATE MACRO finite(x) AS nullif(nullif(nullif(x, 'inf'::DOUBLE), '-inf'::DOUBLE), 'nan'::DOUBLE);
CREATE MACRO floor_to(t, step) AS t - ((t % step) + step) % step;
CREATE MACRO utc(ns) AS make_timestamp(floor_to(ns, 1000) // 1000);
"""

UPPER = "'ABCDEFGHIJKLMNOPQRSTUVWXYZ'"
LOWER = UPPER.lower()
OPERATORS = {
    "Not": "NOT {0}",
    "IsNull": "{0} IS NULL",
    "ToFloat": "{0}::DOUBLE",
    "Length": "length({0})",
    "AsciiLower": f"translate({{0}}, {UPPER}, {LOWER})",
    "AsciiUpper": f"translate({{0}}, {LOWER}, {UPPER})",
    "Concat": "{0} || {1}",
    "Equal": "{0} = {1}",
    "NotEqual": "{0} <> {1}",
    "Less": "{0} < {1}",
    "LessOrEqual": "{0} <= {1}",
    "Greater": "{0} > {1}",
    "GreaterOrEqual": "{0} >= {1}",
    "And": "{0} AND {1}",
    "Or": "{0} OR {1}",
    "Like": "{0} LIKE {1}",
}
OF_FLOATS = {
    "Negate": "-{0}",
    "Abs": "abs({0})",
    "Add": "finite({0} + {1})",
    "Subtract": "finite({0} - {1})",
    "Multiply": "finite({0} * {1})",
    "Divide": "finite({0} / {1})",
    "Remainder": "finite({0} % {1})",
}
OF_INTS = {
    "Negate": "- {0}",
    "Abs": "abs({0})",
    "Add": "{0} + {1}",
    "Subtract": "{0} - {1}",
    "Multiply": "{0} * {1}",
    "Divide": "{0} // nullif({1}, 0)",
    "Remainder": "{0} % nullif({1}, 0)",
}
# `try` gives null where DuckDB would fail, as for the root of a negative number.
FUNCTIONS = {
    "floor": "floor({0})",
    "ceil": "ceil({0})",
    "sqrt": "finite(try(sqrt({0})))",
    "exp": "finite(exp({0}))",
    "ln": "finite(try(ln({0})))",
    "sin": "sin({0})",
    "cos": "cos({0})",
    "asin": "finite(try(asin({0})))",
    "radians": "radians({0})",
    "pow": "finite(pow({0}, {1}))",
    "atan2": "atan2({0} + 0, {1} + 0)",
    "to_string": "{0}::VARCHAR",
    "strpos": "strpos({0}, {1})",
    "split_part": "string_split({0}, {1})[CASE WHEN {1} <> '' THEN {2} END]",
    "regexp_like": "regexp_matches({0}, {1})",
    "year": "year(utc({0}))",
    "month": "month(utc({0}))",
    "day": "day(utc({0}))",
    "hour": "hour(utc({0}))",
    "minute": "minute(utc({0}))",
    "day_of_week": "isodow(utc({0}))",
}
CASTS = {
    ("to_int", ValueType.FLOAT): "TRY_CAST(trunc({0}) AS BIGINT)",
    ("to_int", ValueType.BOOLEAN): "{0}::BIGINT",
    ("to_float", ValueType.BOOLEAN): "{0}::DOUBLE",
    ("to_bool", ValueType.INT): "{0} <> 0",
    ("to_bool", ValueType.FLOAT): "{0} <> 0",
}
# In these, `{over}` stands for the FILTER and OVER clauses, and `n` is an event's place in its stream.
AGGREGATES = {
    "count": "count({0}){over}",
    "count_distinct": "count(DISTINCT {0}){over}",
    "min": "min({0}){over}",
    "max": "max({0}){over}",
    "first": "arg_min({0}, n){over}",
    "last": "arg_max({0}, n){over}",
    "avg": "finite(avg({0}){over})",
    "median": "finite(median({0}){over})",
    "var_samp": "var_samp({0}){over}",
    "var_pop": "var_pop({0}){over}",
    "stddev_samp": "stddev_samp({0}){over}",
    "stddev_pop": "stddev_pop({0}){over}",
}

Leaves = Callable[[Expr], str]


def column(place: int | None) -> str:
    """Tables name their fields by place, so no name of a user's reaches the SQL."""
    return "t" if place is None else f"f{place}"


def of_event(leaf: Expr) -> str:
    if leaf.kind != "Current":
        raise Declined(f"the adapter has no SQL for {leaf.kind} here")
    return column(leaf.detail)


def literal(expr: Expr) -> str:
    if isinstance(expr.detail, str):
        quoted = "'" + expr.detail.replace("'", "''") + "'"
        return "(" + quoted.replace("\0", "' || chr(0) || '") + ")"
    if expr.type is ValueType.INT and expr.detail is not None:
        return f"({expr.detail})::BIGINT"
    return ("NULL" if expr.detail is None else f"'{expr.detail}'") + f"::{TYPES[expr.type]}"


class Writer:
    """Writes a query's expressions."""

    def __init__(self, query: Query) -> None:
        self.query = query

    def at(self, place: int | None, leaves: Leaves = of_event) -> str:
        """An absent condition holds."""
        return "TRUE" if place is None else self.write(self.query.expr(place), leaves)

    def write(self, expr: Expr, leaves: Leaves) -> str:
        if expr.kind == "Literal":
            return literal(expr)
        if not expr.operands:
            return leaves(expr)
        return "(" + self.operation(expr, [self.write(operand, leaves) for operand in expr.operands]) + ")"

    def operation(self, expr: Expr, operands: list[str]) -> str:
        if expr.kind in OPERATORS:
            return OPERATORS[expr.kind].format(*operands)
        if expr.kind in OF_INTS and expr.type is ValueType.FLOAT:
            return OF_FLOATS[expr.kind].format(*operands)
        if expr.kind in OF_INTS:
            # Ints wrap in the language, and DuckDB would fail.
            return "wrapped(" + OF_INTS[expr.kind].format(*(f"{operand}::HUGEINT" for operand in operands)) + ")"
        if expr.kind == "InList":
            return f"{operands[0]} IN ({', '.join(operands[1:])})"
        if expr.kind == "Coalesce":
            return f"coalesce({', '.join(operands)})"
        if expr.kind == "CaseWhen":
            arms = zip(operands[:-1:2], operands[1::2], strict=True)
            return f"CASE {' '.join(f'WHEN {test} THEN {outcome}' for test, outcome in arms)} ELSE {operands[-1]} END"
        return call(expr, operands)

    def aggregate(self, aggregate: dict[str, Any], frame: str) -> str:
        """`frame` is an OVER clause, or empty in a GROUP BY."""
        name = aggregate["function"]
        exprs = [self.query.expr(place) for place in aggregate["arguments"]]
        arguments = [self.write(expr, of_event) for expr in exprs] or ["*"]
        over = frame if aggregate["filter"] is None else f" FILTER ({self.at(aggregate['filter'])}){frame}"
        if name == "sum":
            # The sum of BIGINTs is a HUGEINT.
            return f"{'wrapped' if exprs[0].type is ValueType.INT else 'finite'}(sum({arguments[0]}){over})"
        if name == "percentile":
            places = len(str(exprs[2].detail)) - 1
            digits = str(exprs[1].detail).zfill(places + 1)
            share = f"{digits[: len(digits) - places]}.{digits[len(digits) - places :]}"
            return f"quantile_disc({arguments[0]}, {share}){over}"
        if name not in AGGREGATES:
            raise Declined(f"DuckDB has no aggregate that is quite `{name}`")
        return AGGREGATES[name].format(*arguments, over=over)


def call(expr: Expr, operands: list[str]) -> str:
    name: str = expr.detail
    if name in ("least", "greatest"):
        # DuckDB's skip nulls.
        present = " AND ".join(f"{operand} IS NOT NULL" for operand in operands)
        return f"CASE WHEN {present} THEN {name}({', '.join(operands)}) END"
    form = FUNCTIONS.get(name) or CASTS.get((name, expr.operands[0].type))
    if form is None:
        raise Declined(f"DuckDB has no function that is quite `{name}`")
    return form.format(*operands)
