"""A game's options: a dataclass to its author, and a JSON object with a schema to everyone else."""

import dataclasses
import inspect
import json
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec
from google.protobuf.struct_pb2 import Struct

from facedown_engine.errors import InvalidSetup
from facedown_engine.plugin import limits
from facedown_engine.plugin.values import Misuse, from_struct

_LONGEST_QUOTE = 40


class Options:
    """Those of a function's second parameter, or none."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._dataclass = _dataclass_of(function)
        self._types: dict[str, Any] = {}
        self.properties: dict[str, dict[str, Any]] = {}
        if self._dataclass:
            hints = get_type_hints(self._dataclass, include_extras=True)
            for field in dataclasses.fields(self._dataclass):
                self._types[field.name] = hints[field.name]
                self.properties[field.name] = _property(field.name, hints[field.name], field.default)

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "object", "properties": self.properties, "additionalProperties": False}

    def check(self, options: Struct) -> None:
        """Raises `InvalidSetup`. A game that is already dealt is only `read`, and so meets no limit."""
        for name, value in from_struct(options).items():
            if name in self._types and (problem := _past_a_limit(value)):
                raise InvalidSetup(name, problem)
        self.read(options)
        if (size := options.ByteSize()) > limits.OPTIONS_BYTES:
            largest = max(options.fields, key=lambda name: options.fields[name].ByteSize(), default="options")
            raise InvalidSetup(
                largest, f"brings the options to {size} bytes, and the limit is {limits.OPTIONS_BYTES}"
            )

    def read(self, options: Struct) -> Any:
        """The dataclass, or None if the game has none. Raises `InvalidSetup`."""
        values = {}
        for name, value in from_struct(options).items():
            if name not in self._types:
                known = f"The options are {', '.join(self._types)}" if self._types else "This game has none"
                raise InvalidSetup(json.dumps(str(name)[:_LONGEST_QUOTE])[1:-1], f"is not an option. {known}")
            try:
                values[name] = msgspec.convert(value, self._types[name])
            except msgspec.ValidationError as error:
                allowed = self.properties[name].get("enum")
                problem = f"must be one of {json.dumps(allowed)}" if allowed else f"is not valid: {error}"
                raise InvalidSetup(name, problem) from None
        try:
            return self._dataclass and self._dataclass(**values)
        except ValueError as error:
            raise InvalidSetup(next(iter(values), "options"), f"is not valid: {error}") from None


def _past_a_limit(value: object) -> str | None:
    if isinstance(value, str) and len(value) > limits.TEXT_LENGTH:
        return f"must be at most {limits.TEXT_LENGTH} characters"
    if isinstance(value, int) and abs(value) > limits.LARGEST_OPTION:
        return f"must be from -{limits.LARGEST_OPTION} to {limits.LARGEST_OPTION}"
    return None


def _dataclass_of(function: Callable[..., Any]) -> Any:
    parameters = [*inspect.signature(function).parameters.values()]
    if len(parameters) == 1:
        return None
    annotation = parameters[1].annotation if len(parameters) == 2 else None
    if isinstance(annotation, str):
        annotation = function.__globals__.get(annotation)
    if not dataclasses.is_dataclass(annotation):
        raise Misuse("A game takes the table, and perhaps its options, annotated with a dataclass.")
    return annotation


def _property(name: str, annotation: Any, default: object) -> dict[str, Any]:
    bare = get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
    if bare not in (bool, int, str) and get_origin(bare) is not Literal:
        raise Misuse(f"The option {name} must be a bool, an int, a str or a Literal.")
    try:
        msgspec.convert(default, annotation)
    except msgspec.ValidationError:
        raise Misuse(
            f"The option {name} needs a default that is of its type and within its bounds."
        ) from None
    if problem := _past_a_limit(default):
        raise Misuse(f"The default of the option {name} {problem}.")
    schema = msgspec.json.schema(annotation)
    if bare is str:
        schema["maxLength"] = min(schema.get("maxLength", limits.TEXT_LENGTH), limits.TEXT_LENGTH)
    if "enum" in schema:  # msgspec sorts them, and a form should have the author's order.
        schema["enum"] = [*get_args(bare)]
    return {**schema, "default": default}
