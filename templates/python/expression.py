"""Turns a query's expressions into functions of an event. Null is None."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from wit_world.imports import queries
from wit_world.imports.queries import BinaryOperator, UnaryOperator, ValueType

from layout import Event, Value

Expression = Callable[[Event], Value]


def compile_nodes(nodes: list[queries.Node]) -> list[Expression]:
    """A function for each node. Operands come first in the list, so one pass is enough."""
    compiled: list[Expression] = []
    for node in nodes:
        compiled.append(compile_node(node, compiled))
    return compiled


def compile_node(node: queries.Node, earlier: list[Expression]) -> Expression:
    match node.operation:
        case queries.Operation_Literal(literal):
            constant = None if isinstance(literal, queries.Value_Null) else literal.value
            return lambda _: constant
        case queries.Operation_Current(queries.Attribute_Field(place)):
            return lambda event: event.fields[place]
        case queries.Operation_Current(queries.Attribute_Time()):
            return lambda event: event.time_ns
        case queries.Operation_Unary(queries.Unary(sign, operand)):
            return unary(sign, node.value_type, earlier[operand])
        case queries.Operation_Binary(queries.Binary(infix, left, right)):
            return binary(infix, node.value_type, earlier[left], earlier[right])
        case queries.Operation_InList(queries.InList(needle, items)):
            return in_list(earlier[needle], [earlier[item] for item in items])
        case queries.Operation_CaseWhen(queries.CaseWhen(arms, otherwise)):
            pairs = [(earlier[arm.condition], earlier[arm.outcome]) for arm in arms]
            return case_when(pairs, earlier[otherwise])
        case queries.Operation_Coalesce(items):
            return coalesce([earlier[item] for item in items])
    raise ValueError(f"{node.operation} reads more than the event in hand")


def divide(left: float, right: float) -> float | None:
    if right == 0:
        return None
    if isinstance(left, float):
        return left / right
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


def remainder(left: float, right: float) -> float | None:
    if right == 0:
        return None
    rest = abs(left) % abs(right)
    return -rest if left < 0 else rest


@lru_cache(maxsize=1024)
def like_pattern(pattern: str) -> re.Pattern[str]:
    first, *others = (".".join(map(re.escape, part.split("_"))) for part in pattern.split("%"))
    # A part between two `%` is best matched as early as it can be, so it never backtracks.
    middle = "".join(f"(?>.*?{part})" for part in others[:-1])
    return re.compile(first + middle + (f".*{others[-1]}" if others else ""), re.DOTALL)


TO_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
TO_UPPER = str.maketrans(ascii_lowercase, ascii_uppercase)

# The host has checked the types of operands. These are never given a null.
UNARY: dict[UnaryOperator, Callable[[Any], Value]] = {
    UnaryOperator.NEGATE: operator.neg,
    UnaryOperator.NOT: operator.not_,
    UnaryOperator.TO_FLOAT: float,
    UnaryOperator.ABS: abs,
    UnaryOperator.LENGTH: len,
    UnaryOperator.ASCII_LOWER: lambda text: text.translate(TO_LOWER),
    UnaryOperator.ASCII_UPPER: lambda text: text.translate(TO_UPPER),
}
BINARY: dict[BinaryOperator, Callable[[Any, Any], Value]] = {
    BinaryOperator.ADD: operator.add,
    BinaryOperator.SUBTRACT: operator.sub,
    BinaryOperator.MULTIPLY: operator.mul,
    BinaryOperator.DIVIDE: divide,
    BinaryOperator.REMAINDER: remainder,
    BinaryOperator.CONCAT: operator.add,
    BinaryOperator.EQUAL: operator.eq,
    BinaryOperator.NOT_EQUAL: operator.ne,
    BinaryOperator.LESS: operator.lt,
    BinaryOperator.LESS_OR_EQUAL: operator.le,
    BinaryOperator.GREATER: operator.gt,
    BinaryOperator.GREATER_OR_EQUAL: operator.ge,
    BinaryOperator.LIKE: lambda text, pattern: like_pattern(pattern).fullmatch(text) is not None,
}


def fit(value: Value, value_type: ValueType) -> Value:
    """Ints wrap at 64 bits, and a float that is not finite is null."""
    if value_type is ValueType.INT and isinstance(value, int):
        return (value + (1 << 63)) % (1 << 64) - (1 << 63)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def unary(sign: UnaryOperator, value_type: ValueType, operand: Expression) -> Expression:
    if sign is UnaryOperator.IS_NULL:
        return lambda event: operand(event) is None
    apply = UNARY[sign]

    def evaluate(event: Event) -> Value:
        value = operand(event)
        return None if value is None else fit(apply(value), value_type)

    return evaluate


def binary(
    infix: BinaryOperator, value_type: ValueType, left: Expression, right: Expression
) -> Expression:
    if infix in (BinaryOperator.AND, BinaryOperator.OR):
        return logical(infix is BinaryOperator.OR, left, right)
    apply = BINARY[infix]

    def evaluate(event: Event) -> Value:
        first, second = left(event), right(event)
        return None if first is None or second is None else fit(apply(first, second), value_type)

    return evaluate


def logical(deciding: bool, left: Expression, right: Expression) -> Expression:
    """False decides an AND, and true an OR, even beside a null."""

    def evaluate(event: Event) -> Value:
        if (first := left(event)) is deciding or (second := right(event)) is deciding:
            return deciding
        return None if first is None else second

    return evaluate


def in_list(needle: Expression, items: list[Expression]) -> Expression:
    def evaluate(event: Event) -> Value:
        sought, values = needle(event), [item(event) for item in items]
        if sought is not None and sought in values:
            return True
        return None if sought is None or None in values else False

    return evaluate


def case_when(arms: list[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    def evaluate(event: Event) -> Value:
        for condition, outcome in arms:
            if condition(event):
                return outcome(event)
        return otherwise(event)

    return evaluate


def coalesce(items: list[Expression]) -> Expression:
    def evaluate(event: Event) -> Value:
        for item in items:
            if (value := item(event)) is not None:
                return value
        return None

    return evaluate
