"""Arithmetic on columns, as a recipe writes it. It is parsed, and never run as Python."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from explainers.common.errors import InputError

OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs,
    "exp": np.exp,
    "floor": np.floor,
    "log": np.log,
    "max": np.maximum,
    "min": np.minimum,
    "sqrt": np.sqrt,
}
Compute = Callable[[np.ndarray], Any]  # (n, names) -> (n,), or one number


@dataclass(frozen=True)
class Expression:
    names: list[str]  # of the columns that it takes
    compute: Compute


def parse(text: str) -> Expression:
    """A name with spaces or signs stands in backticks."""
    names: list[str] = []
    refusal = InputError(
        f"The formula {text!r} can't be read. Use columns, numbers, + - * / ^, comparisons and "
        f"{', '.join(FUNCTIONS)}. Put a name with spaces in `backticks`."
    )

    def column(name: str) -> Compute:
        if name not in names:
            names.append(name)
        position = names.index(name)
        return lambda columns: columns[:, position]

    def applied(function: np.ufunc, *nodes: ast.expr) -> Compute:
        if function.nin != len(nodes):
            raise refusal
        parts = [compiled(node) for node in nodes]
        return lambda columns: function(*(part(columns) for part in parts)).astype(float)

    def compiled(node: ast.expr) -> Compute:
        match node:
            case ast.Name(name) | ast.Constant(str(name)):
                return column(name)
            case ast.Constant(int(number) | float(number)):
                constant = np.float64(number)
                return lambda columns: constant
            case ast.UnaryOp(ast.USub(), operand):
                return applied(np.negative, operand)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if (
                type(sign) in OPERATORS
            ):
                return applied(OPERATORS[type(sign)], left, right)
            case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
                return applied(FUNCTIONS[name], *arguments)
        raise refusal

    source = re.sub(r"`([^`]+)`|\^", lambda found: repr(found[1]) if found[1] else "**", text)
    try:
        return Expression(names, compiled(ast.parse(source.strip(), mode="eval").body))
    except (SyntaxError, RecursionError, MemoryError, OverflowError) as error:
        raise refusal from error
