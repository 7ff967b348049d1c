"""The REST routes, read from the google.api.http annotations."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from operator import itemgetter
from typing import Any

from google.api import annotations_pb2

from facedown_service.api.methods import METHODS, Method


@dataclass(frozen=True)
class Route:
    method: Method
    verb: str
    template: str
    """Such as "/v1/tables/{table_id}:act"."""
    pattern: re.Pattern[str]
    has_body: bool

    @classmethod
    def of(cls, method: Method) -> "Route":
        options: Any = method.descriptor.GetOptions()
        rule = options.Extensions[annotations_pb2.http]
        verb = rule.WhichOneof("pattern")
        template = getattr(rule, verb or "get")
        if not re.fullmatch(r"(/(\w+|\{\w+\}))+(:\w+)?", template) or rule.body not in ("", "*"):
            raise ValueError(f'{method.name} needs a google.api.http rule with plain {{fields}} and body "*"')
        pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/:]*)", template) + "/?")
        return cls(method, verb.upper(), template, pattern, bool(rule.body))


ROUTES = tuple(Route.of(method) for method in METHODS)


def find(verb: str, path: str) -> tuple[Route, dict[str, str]] | None:
    """The route, and the fields that the path holds."""
    for route in ROUTES:
        if route.verb == verb and (match := route.pattern.fullmatch(path)):
            return route, match.groupdict()
    return None


def nearest(verb: str, path: str) -> str | None:
    """The route that someone most likely meant."""
    templates = [route.template for route in ROUTES if route.verb == verb]
    general = re.sub(r"(?<=^/v1/tables/)\w{10,}", "{table_id}", path[:100])
    likeness, template = max(
        ((SequenceMatcher(None, general, t).ratio(), t) for t in templates),
        key=itemgetter(0),
        default=(0, ""),
    )
    return template if likeness > 0.8 else None


def verbs_at(path: str) -> list[str]:
    return [route.verb for route in ROUTES if route.pattern.fullmatch(path)]
