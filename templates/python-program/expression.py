"""Turns an expression into a function of an event. Null is None, and the host has checked all types."""

import math
import operator
import re
from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from cepbench_kit import Declined, Event, Expr, Value, ValueType

Evaluator = Callable[[Event], Value]


def divide(x: float, y: float) -> float | None:
    if y == 0:
        return None
    return x / y if isinstance(x, float) else abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def like(text: str, pattern: str) -> bool:
    wildcards = {"%": ".*", "_": "."}
    return (
        re.fullmatch("".join(wildcards.get(each) or re.escape(each) for each in pattern), text, re.DOTALL) is not None
    )


def logical(deciding: bool) -> Callable[..., Value]:
    """False decides an AND, and true an OR, even beside a null."""
    return lambda *values: deciding if deciding in values else None if None in values else not deciding


def in_list(needle: Value, *items: Value) -> Value:
    if needle is not None and needle in items:
        return True
    return None if needle is None or None in items else False


def case_when(*values: Value) -> Value:
    arms = zip(values[:-1:2], values[1::2], strict=True)
    return next((outcome for condition, outcome in arms if condition), values[-1])


TAKING_NULLS: dict[str, Callable[..., Value]] = {
    "IsNull": lambda value: value is None,
    "And": logical(False),
    "Or": logical(True),
    "InList": in_list,
    "CaseWhen": case_when,
    "Coalesce": lambda *values: next((value for value in values if value is not None), None),
}
GIVING_NULL_FOR_NULL: dict[str, Callable[..., Any]] = {
    "Negate": operator.neg,
    "Not": operator.not_,
    "ToFloat": float,
    "Abs": abs,
    "Length": len,
    "AsciiLower": lambda text: text.translate(str.maketrans(ascii_uppercase, ascii_lowercase)),
    "AsciiUpper": lambda text: text.translate(str.maketrans(ascii_lowercase, ascii_uppercase)),
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": divide,
    "Remainder": lambda x, y: None if y == 0 else abs(x) % abs(y) * (-1 if x < 0 else 1),
    "Concat": operator.add,
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "Less": operator.lt,
    "LessOrEqual": operator.le,
    "Greater": operator.gt,
    "GreaterOrEqual": operator.ge,
    "Like": like,
}


def evaluator(expr: Expr) -> Evaluator:
    if expr.kind == "Literal":
        return lambda _: expr.detail
    if expr.kind == "Current":
        return lambda event: event.time_ns if expr.detail is None else event.fields[expr.detail]
    operands = [evaluator(operand) for operand in expr.operands]
    if expr.kind in TAKING_NULLS:
        return lambda event: TAKING_NULLS[expr.kind](*[operand(event) for operand in operands])
    if expr.kind not in GIVING_NULL_FOR_NULL:
        raise Declined("it has none of the functions that are called by name")

    def evaluate(event: Event) -> Value:
        values = [operand(event) for operand in operands]
        return None if None in values else in_range(GIVING_NULL_FOR_NULL[expr.kind](*values), expr.type)

    return evaluate


def in_range(value: Value, value_type: ValueType) -> Value:
    """Ints wrap at 64 bits, and a float that is not finite is null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return (
        (value + (1 << 63)) % (1 << 64) - (1 << 63) if value_type is ValueType.INT and isinstance(value, int) else value
    )
