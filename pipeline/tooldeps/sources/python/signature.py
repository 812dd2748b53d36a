"""One function's signature: its schemas, and how JSON arguments become a call."""

import inspect
import logging
import re
import sys
import typing
from collections import abc
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from inspect import Parameter
from types import SimpleNamespace
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, create_model
from pydantic.fields import FieldInfo

from tooldeps.catalog import Schema
from tooldeps.errors import TooldepsError
from tooldeps.sources.frameworks import is_context
from tooldeps.sources.python.deferred import with_deferred_names
from tooldeps.sources.python.docstrings import read_docs
from tooldeps.sources.python.type_schemas import json_schema, standard_typed_dicts

_STREAMS = (abc.Iterator, abc.Generator, abc.AsyncIterator, abc.AsyncGenerator, abc.AsyncIterable)
_ABSENT = object()
_log = logging.getLogger(__name__)


class UnsupportedFunctionError(TooldepsError):
    def __init__(self, function: str, reason: str) -> None:
        super().__init__(f"{function}: {reason}")
        self.reason = reason


class Signature:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self._name = name
        self._function = function
        self._origin = _origin_of(function)
        self.docs = read_docs(self._origin)
        try:
            self._signature = inspect.signature(function)
        except (TypeError, ValueError):
            raise UnsupportedFunctionError(name, "Python reports no signature for it") from None
        self._owner = _owner_of(self._origin)
        parameters = list(self._signature.parameters.values())
        self.is_unbound = bool(parameters) and self._is_receiver(parameters[0])
        # What a partial has fixed, often a client or a key, is not the caller's to see or set.
        fixed = function.keywords if isinstance(function, partial) else {}
        own = (each for p in parameters[self.is_unbound :] for each in self._unpacked(p))
        self._parameters = [p for p in own if p.name not in fixed and not self._is_context(p)]

    def schemas(self) -> tuple[Schema, Schema | None, dict[str, Schema]]:
        """Return the input schema, the output schema, and the definitions they refer to."""
        output_schema, outputs = self._output_schema()
        root, inputs = json_schema(TypeAdapter(self._model), "validation")
        if any(outputs.get(name, schema) != schema for name, schema in inputs.items()):
            # One class can be written one way and read another.
            root, inputs = json_schema(TypeAdapter(self._model), "validation", "Input")
        input_schema = {
            "type": "object",
            "properties": root["properties"],
            "required": root.get("required", []),
        }
        if root.get("additionalProperties"):
            input_schema["additionalProperties"] = root["additionalProperties"]
        for field in self._model.model_fields.values():
            if not field.description and (text := self.docs.parameters.get(str(field.alias))):
                root["properties"][field.alias]["description"] = text
        if output_schema is not None and self.docs.returns:
            output_schema["description"] = self.docs.returns
        return input_schema, output_schema, inputs | outputs

    def bind(self, arguments: Mapping[str, Any]) -> partial[Any]:
        """Turn JSON arguments into the function's own types. Raises a pydantic error."""
        values = self._model.model_validate(arguments)
        positional, named = [], dict(values.model_extra or {})
        has_rest = any(p.kind is Parameter.VAR_POSITIONAL for p in self._parameters)
        for index, parameter in enumerate(self._named(self._parameters)):
            value = getattr(values, f"p{index}")
            if parameter.name not in arguments and _has_plain_default(parameter):
                value = parameter.default  # the very object: pydantic copies mutable ones
            if value is _ABSENT:
                continue
            if parameter.kind is Parameter.VAR_POSITIONAL:
                positional.extend(value)
            elif parameter.kind is Parameter.POSITIONAL_ONLY or (
                has_rest and parameter.kind is Parameter.POSITIONAL_OR_KEYWORD
            ):
                positional.append(value)
            else:
                named[parameter.name] = value
        return partial(self._function, *positional, **named)

    def _is_receiver(self, first: Parameter) -> bool:
        """Whether a parameter is the `self` of a method that was taken from its class."""
        if not inspect.isfunction(inspect.unwrap(self._function)) or inspect.ismethod(
            self._function
        ):
            return False
        if self._owner is not None:
            member = inspect.getattr_static(self._owner, self._origin.__name__, None)
            return not isinstance(member, staticmethod)
        *owners, _ = self._origin.__qualname__.split(".")
        return owners[-1:] not in ([], ["<locals>"]) and first.name in ("self", "cls")

    def _is_context(self, parameter: Parameter) -> bool:
        with suppress(Exception):  # reported later, as a type that cannot be expressed
            return is_context(self._hint(parameter))
        return False

    def _unpacked(self, parameter: Parameter) -> list[Parameter]:
        """`**options: Unpack[SomeTypedDict]` stands for that dict's keys."""
        # What goes wrong here is reported later, as a type that cannot be expressed.
        with suppress(Exception):
            if parameter.kind is Parameter.VAR_KEYWORD:
                hint = self._hint(parameter)
                if getattr(get_origin(hint), "__name__", "") == "Unpack":
                    return list(_keys_of(*get_args(hint)))
        return [parameter]

    @cached_property
    def _model(self) -> type[BaseModel]:
        try:
            return self._model_of(self._parameters)
        except Exception as error:
            culprit, cause = self._first_unsupported() or (None, error)
        subject = "its parameters"
        if culprit is not None:
            written = culprit.annotation
            written = written if isinstance(written, str) else inspect.formatannotation(written)
            subject = f"parameter {culprit.name!r} of type {written}"
        _log.debug("%s: %s", self._name, subject, exc_info=cause)
        detail = re.split(r"\. |\n", str(cause))[0]
        raise UnsupportedFunctionError(
            self._name, f"{subject} cannot be expressed as JSON Schema ({detail})"
        )

    def _first_unsupported(self) -> tuple[Parameter, Exception] | None:
        for parameter in self._parameters:
            try:
                self._model_of([parameter])
            except Exception as error:
                return parameter, error
        return None

    def _model_of(self, parameters: list[Parameter]) -> type[BaseModel]:
        # Fields are numbered: a parameter may be named `json`, `_from` or `model_config`.
        fields: dict[str, Any] = {
            f"p{index}": self._field(parameter)
            for index, parameter in enumerate(self._named(parameters))
        }
        rest = next((p for p in parameters if p.kind is Parameter.VAR_KEYWORD), None)
        if rest is not None:
            fields["__pydantic_extra__"] = (
                _generic(dict, str, self._hint(rest)),
                Field(init=False),
            )
        config = ConfigDict(extra="allow" if rest else "ignore")
        with standard_typed_dicts():
            model: type[BaseModel] = create_model("_Arguments", __config__=config, **fields)
            json_schema(TypeAdapter(model), "validation")
        return model

    @staticmethod
    def _named(parameters: list[Parameter]) -> list[Parameter]:
        return [p for p in parameters if p.kind is not Parameter.VAR_KEYWORD]

    def _field(self, parameter: Parameter) -> tuple[Any, Any]:
        hint = self._hint(parameter)
        notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
        metadata = [Field(description=note) for note in notes if isinstance(note, str)]
        if parameter.kind is Parameter.VAR_POSITIONAL:
            hint, metadata = _generic(list, hint), [Field(default_factory=list)]
        elif isinstance(parameter.default, FieldInfo):
            metadata.append(parameter.default)
        elif _has_plain_default(parameter):
            metadata.append(Field(default=parameter.default))
            if parameter.default is None and hint is not Any:
                hint = _optional(hint)
        return _generic(Annotated, hint, *metadata), Field(alias=parameter.name)

    def _hint(self, parameter: Parameter) -> Any:
        if parameter.annotation is not Parameter.empty:
            return self._resolve(parameter.annotation)
        return self.docs.types.get(parameter.name, Any)

    def _resolve(self, annotation: Any) -> Any:
        """Evaluate one annotation alone, so that a bad one is blamed on its own parameter."""
        module = sys.modules.get(getattr(self._origin, "__module__", ""))
        names = getattr(self._origin, "__globals__", vars(module) if module else {})
        members = vars(self._owner) if self._owner else {}
        nested = {name: value for name, value in members.items() if inspect.isclass(value)}
        generics = {each.__name__: each for each in getattr(self._origin, "__type_params__", ())}
        holder = SimpleNamespace(__annotations__={"it": annotation})
        hints = partial(
            typing.get_type_hints, holder, localns=nested | generics, include_extras=True
        )
        return with_deferred_names(hints, names, module)["it"]

    def _output_schema(self) -> tuple[Schema | None, dict[str, Schema]]:
        """A result is not for a model to write, so one with no schema is merely undeclared."""
        annotation = self._signature.return_annotation
        try:
            hint = Any if annotation is Parameter.empty else self._resolve(annotation)
            if get_origin(hint) in _STREAMS:
                hint = _generic(list, next(iter(get_args(hint)), Any))
            if hint not in (Any, type(None)):
                with standard_typed_dicts():
                    return json_schema(TypeAdapter(hint), "serialization")
        except Exception as error:
            _log.debug("%s: its return type gives no output schema: %s", self._name, error)
        return None, {}


def _origin_of(function: Any) -> Any:
    """The function or class that carries a callable's docstring and globals."""
    while isinstance(function, partial):
        function = function.func
    function = inspect.unwrap(function)
    is_object = not (inspect.isroutine(function) or inspect.isclass(function))
    return function.__call__ if is_object else function


def _owner_of(origin: Any) -> type | None:
    """The class that defines a method, where its module still has it."""
    if inspect.isclass(origin):
        return origin
    owner = sys.modules.get(getattr(origin, "__module__", ""))
    for name in getattr(origin, "__qualname__", "").split(".")[:-1]:
        owner = getattr(owner, name, None)
    return owner if inspect.isclass(owner) else None


def _keys_of(typed_dict: Any) -> abc.Iterator[Parameter]:
    for name, hint in typing.get_type_hints(typed_dict, include_extras=True).items():
        required = name in typed_dict.__required_keys__
        if get_origin(hint) in (typing.Required, typing.NotRequired):
            required, hint = get_origin(hint) is typing.Required, get_args(hint)[0]
        default = Parameter.empty if required else _ABSENT
        yield Parameter(name, Parameter.KEYWORD_ONLY, annotation=hint, default=default)


def _has_plain_default(parameter: Parameter) -> bool:
    return parameter.default is not Parameter.empty and not isinstance(parameter.default, FieldInfo)


def _optional(hint: Any) -> Any:
    """`limit: int = None` means `int | None`. Constraints stay on the outside."""
    if get_origin(hint) is Annotated:
        inner, *metadata = get_args(hint)
        return _generic(Annotated, _optional(inner), *metadata)
    return _generic(typing.Union, hint, None)


def _generic(origin: Any, *arguments: Any) -> Any:
    if origin is Annotated and len(arguments) == 1:
        return arguments[0]
    return origin[arguments]
