"""Usage: python surface.py TREE

Prints what a tree's Python packages, command line and routes offer, as facts that a later tree must repeat,
and what each function or command requires, to which a later tree must not add. It runs in a process of its
own, since two trees have the same module names.
"""

import inspect
import json
import re
import sys
import tomllib
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

import click
from google.api import annotations_pb2

ENGINE_MODULES = ["", ".audit", ".contract", ".kit", ".plugin", ".registry", ".replay"]
MODULES = ["facedown_client", "facedown_client.webhooks", *(f"facedown_engine{m}" for m in ENGINE_MODULES)]
PLAIN = bool | int | float | str

tree = Path(sys.argv[1])
required = {}


def load(name):
    module = import_module(name)
    assert Path(module.__file__).is_relative_to(tree), f"{name} came from {module.__file__}"
    return module


def exported(module):
    return getattr(module, "__all__", None) or [name for name in vars(module) if name[0] != "_"]


def is_ours(value):
    return getattr(value, "__module__", "").startswith("facedown")


def python_facts(name, value):
    yield name
    if isinstance(value, PLAIN):
        yield f"{name} is {value!r}"
    elif isinstance(value, Mapping):
        yield from (f"{name} has {key!r}" for key in value)
    elif inspect.isroutine(value) and is_ours(value):
        yield from call_facts(name, value)
    elif inspect.isclass(value) and is_ours(value):
        yield from class_facts(name, value)


def class_facts(name, cls):
    if not issubclass(cls, Exception | int) or inspect.isfunction(cls.__init__):
        yield from call_facts(name, cls)
    for base in cls.__mro__:
        if base.__name__[0] != "_" and (is_ours(base) or issubclass(base, Exception)):
            yield f"{name} is a {base.__name__}"
    for base in filter(is_ours, cls.__mro__):
        assigned = re.findall(r"\bself\.(\w+)", inspect.getsource(base))
        for member in {*vars(base), *inspect.get_annotations(base), *assigned}:
            if member[0] != "_" or member in ("__aenter__", "__aexit__"):
                yield from python_facts(f"{name}.{member}", getattr(cls, member, None))


def call_facts(name, function):
    yield f"{name}() is {'awaited' if inspect.iscoroutinefunction(function) else 'not awaited'}"
    required[name] = []
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name}() takes {parameter.kind.description} arguments"
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name}() takes {parameter.name} in place {place}"
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{name}() takes {parameter.name} by name"
        if parameter.default is parameter.empty:
            required[name].append(parameter.name)
        elif isinstance(parameter.default, PLAIN):
            yield f"{name}() has {parameter.name}={parameter.default!r}"


def root_command():
    """Whichever command the installed script would run."""
    script = tomllib.loads((tree / "pyproject.toml").read_text())["project"]["scripts"]["facedown"]
    load(script.partition(":")[0])
    with patch.object(click.Command, "main", autospec=True, side_effect=SystemExit) as main:
        try:
            resolve_name(script)()
        except SystemExit:
            return main.call_args.args[0]


def command_facts(name, command, parent=None):
    yield name
    context = click.Context(command, parent, **command.context_settings)
    parameters = command.get_params(context)
    arguments = [parameter for parameter in parameters if isinstance(parameter, click.Argument)]
    required[name] = []
    for parameter in parameters:
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter) + 1}"]
        else:
            spellings = parameter.opts + parameter.secondary_opts
        if parameter.required:
            required[name].append(spellings[0])
        for spelling in spellings:
            yield from (f"{name} {spelling} {fact}" for fact in parameter_facts(parameter))
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            yield from command_facts(f"{name} {word}", command.get_command(context, word), context)


def parameter_facts(parameter):
    yield "is a switch" if getattr(parameter, "is_flag", False) else "takes a value"
    variables = [parameter.envvar] if isinstance(parameter.envvar, str) else parameter.envvar or ()
    yield from (f"reads {variable}" for variable in variables)
    yield from (f"accepts {choice}" for choice in getattr(parameter.type, "choices", ()))
    if parameter.multiple:
        yield "is repeatable"
    if isinstance(parameter.default, PLAIN):
        yield f"defaults to {parameter.default!r}"


def route_facts():
    for service in load("facedown.v1.table_service_pb2").DESCRIPTOR.services_by_name.values():
        for method in service.methods:
            first = method.GetOptions().Extensions[annotations_pb2.http]
            for rule in (first, *first.additional_bindings):
                if verb := rule.WhichOneof("pattern"):
                    yield f"{verb.upper()} {getattr(rule, verb)} with body {rule.body!r} is {method.name}"


facts = {
    "python": [
        fact
        for module in map(load, MODULES)
        for name in exported(module)
        for fact in python_facts(f"{module.__name__}.{name}", getattr(module, name))
    ],
    "commands": [
        *command_facts("facedown", root_command()),
        *(
            f"python -m {name}"
            for name in MODULES
            if hasattr(load(name), "__path__") and find_spec(f"{name}.__main__")
        ),
    ],
    "routes": list(route_facts()),
}
print(json.dumps(facts | {"required": required}))
