"""The simplest reads as plain SQL, for the busiest paths: building a queryset costs more than running it."""

from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

M = TypeVar("M", bound=Model)


def select(model: type[M], *, defer: str = "", **matching: Any) -> list[M]:
    """In no order. Each field must equal its value, or one in its list."""
    names = _names(model, defer)
    return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in select_values(model, names, **matching)]


def select_values(model: type[Model], names: tuple[str, ...], **matching: Any) -> list[list[Any]]:
    """The same, as a list of these fields' values for each row."""
    database = connections[DEFAULT_DB_ALIAS]
    start, converters = _reading(model, names)
    conditions, parameters = [], []
    for name, wanted in matching.items():
        field: Any = model._meta.get_field(name)
        values = wanted if isinstance(wanted, list) else [field.get_db_prep_value(wanted, database)]
        if len(values) > 1 and database.vendor == "postgresql":
            # psycopg parses a statement with many parameters afresh each time.
            conditions.append(f'"{field.column}" = ANY(%s)')
            parameters.append(values)
        else:
            conditions.append(f'"{field.column}" IN ({", ".join(["%s"] * len(values)) or "NULL"})')
            parameters += values
    with database.cursor() as cursor:
        cursor.execute(f"{start} WHERE {' AND '.join(conditions)}", parameters)
        rows = [list(row) for row in cursor.fetchall()]
    for index, column, convert in converters:
        for row in rows:
            row[index] = convert(row[index], column, database)
    return rows


@cache
def _names(model: type[Model], defer: str) -> tuple[str, ...]:
    return tuple(field.attname for field in model._meta.concrete_fields if field.name != defer)


@cache
def _reading(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    """The start of the statement, and what the ORM would do to each column's values."""
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    columns = [field.get_col(model._meta.db_table) for field in fields]
    converters = [
        (index, column, convert)
        for index, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    listed = ", ".join(f'"{field.column}"' for field in fields)
    return f"SELECT {listed} FROM {model._meta.db_table}", converters
