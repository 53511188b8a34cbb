"""Queries whose SQL is written once, for participants' requests.

The ORM takes five times as long to write a small query as the database takes to answer it.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from inspect import signature
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Expression, Model, QuerySet

Row = TypeVar("Row", bound=Model)


class Parameter(Expression):
    """Stands for one of a query's arguments while its SQL is written."""

    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class Prepared(Generic[Row]):
    """Decorates a function that builds a query. Arguments must be as the database stores them."""

    def __init__(self, build: Callable[..., QuerySet[Row, Any]]) -> None:
        self.build = build

    @cached_property
    def query(self) -> QuerySet[Row, Any]:
        return self.build(*map(Parameter, range(len(signature(self.build).parameters))))

    @cached_property
    def statement(self) -> tuple[str, Iterable[Any]]:
        return self.query.query.sql_with_params()

    def values(self, arguments: tuple[Any, ...]) -> list[Any]:
        _, parameters = self.statement
        return [arguments[p.position] if isinstance(p, Parameter) else p for p in parameters]

    def objects(self, *arguments: Any) -> list[Row]:
        manager = self.query.model._default_manager
        return list(manager.raw(self.statement[0], self.values(arguments)))

    def rows(self, *arguments: Any) -> list[tuple[Any, ...]]:
        with connection.cursor() as cursor:
            cursor.execute(self.statement[0], self.values(arguments))
            return cursor.fetchall()
