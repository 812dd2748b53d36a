"""Names that a module defines only under `if TYPE_CHECKING:`."""

import ast
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def with_deferred_names(
    evaluate: Callable[[dict[str, Any]], _Result], names: dict[str, Any], module: ModuleType | None
) -> _Result:
    """Evaluate in a module's names. Only the statements that it lacks are run, and in a copy."""
    try:
        return evaluate(names)
    except NameError:
        pending, names = _deferred_statements(module), dict(names)

    def supplied(work: Callable[[dict[str, Any]], Any]) -> Any:
        while True:
            try:
                return work(names)
            except NameError as error:
                if (statement := pending.pop(error.name or "", None)) is None:
                    raise
                define(error.name, statement)

    def define(name: str | None, statement: ast.stmt) -> None:
        code = compile(ast.Module([statement], []), "<TYPE_CHECKING>", "exec")
        try:
            supplied(lambda scope: exec(code, scope))
        except Exception as error:
            raise ImportError(f"{name} is defined under TYPE_CHECKING, where: {error}") from error

    result: _Result = supplied(evaluate)
    return result


def _deferred_statements(module: ModuleType | None) -> dict[str, ast.stmt]:
    try:
        body = ast.parse(inspect.getsource(module)).body if module else []
    except (OSError, TypeError, SyntaxError):
        return {}
    return {
        name: statement
        for block in body
        if isinstance(block, ast.If) and ast.unparse(block.test).endswith("TYPE_CHECKING")
        for statement in block.body
        for name in _defined_by(statement)
    }


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.ClassDef):
        return [statement.name]
    nodes = list(ast.walk(statement))
    imported = [n.asname or n.name.partition(".")[0] for n in nodes if isinstance(n, ast.alias)]
    assigned = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return imported + assigned
