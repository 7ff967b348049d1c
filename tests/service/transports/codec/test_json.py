"""Both directions of our JSON converter, against protobuf's own."""

import json
import random
import re

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field
from google.rpc import error_details_pb2

from facedown.v1 import table_pb2
from facedown.v1.socket_pb2 import SocketCall
from facedown.v1.table_service_pb2 import (
    ActRequest,
    ActResponse,
    GetHintResponse,
    GetViewResponse,
    UpdateSettingsRequest,
)
from facedown.v1.webhook_pb2 import Webhook
from facedown_service.api.methods import METHODS
from facedown_service.base.errors import ApiError
from facedown_service.transports.codec import json_in, json_out
from facedown_service.views.parts import Fields, to_binary

TYPES = [Webhook, *(each for method in METHODS for each in (method.request_type, method.response_type))]
RARE_TYPES = [error_details_pb2.QuotaFailure, SocketCall]
SCALARS = {
    Field.TYPE_STRING: ["", "Ann", '"\\\n\x00', "犯人 🂠", "\u2028</script>"],
    Field.TYPE_BYTES: [b"", b"\xff"],
    Field.TYPE_BOOL: [False, True],
    Field.TYPE_INT32: [0, 1, -1, 2**31 - 1, -(2**31)],
    Field.TYPE_UINT32: [0, 2**32 - 1],
    Field.TYPE_INT64: [0, 2**62],
    Field.TYPE_DOUBLE: [0.0, 1.0, 1 / 3, 1e-300, float("inf")],
}

STRUCTS = [
    {},
    {"fields": {"a": 1}},
    {"": None, "b": [[], {}, -1.5, True, "犯人"], "a": {"n": 2**53, "x": 1e300}},
]


def fill(message, rng):
    message.SetInParent()
    if message.DESCRIPTOR.name == "Struct":
        message.update(rng.choice(STRUCTS))
        return message
    if message.DESCRIPTOR.name == "FieldMask":
        message.paths.extend(rng.sample(["hints", "bot_delay", "white_rose"], rng.randrange(3)))
        return message
    if message.DESCRIPTOR.file.package == "google.protobuf":
        sign = rng.choice([1, -1]) if message.DESCRIPTOR.name == "Duration" else 1
        message.seconds = sign * rng.choice([0, 1, 1_798_000_000])
        message.nanos = sign * rng.choice([0, 1, 5_000, 7_000_000, 120_000_000, 999_999_999])
        return message
    for field in rng.sample(list(message.DESCRIPTOR.fields), len(message.DESCRIPTOR.fields)):
        held = getattr(message, field.name)
        scalars = [*field.enum_type.values_by_number, 99] if field.enum_type else SCALARS.get(field.type)
        for _ in range(rng.choice([0, 1, 1, 2 if field.is_repeated else 1])):
            if field.message_type and field.message_type.GetOptions().map_entry:
                held["key"] = "value"
            elif field.message_type:
                fill(held.add() if field.is_repeated else held, rng)
            elif field.is_repeated:
                held.append(rng.choice(scalars))
            else:
                setattr(message, field.name, rng.choice(scalars))
    return message


def samples(message_type):
    rng = random.Random(message_type.__name__)
    return [message_type(), *(fill(message_type(), rng) for _ in range(25))]


def reference(message, **options):
    return json_format.MessageToDict(message, **{"always_print_fields_with_no_presence": True} | options)


def read(message_type, body):
    return message_type(**json_in.arguments(message_type.DESCRIPTOR, json_in.parse(body)))


@pytest.mark.parametrize("message_type", TYPES + RARE_TYPES)
def test_writes_what_json_format_writes(message_type):
    for message in samples(message_type):
        before = message.SerializeToString(deterministic=True)
        first, again = json_out.to_json(message), json_out.to_json(message)
        assert json.loads(first) == reference(message)
        assert again == first and b"\n" not in first
        assert message.SerializeToString(deterministic=True) == before


@pytest.mark.parametrize("message_type", TYPES + RARE_TYPES)
def test_reads_what_json_format_writes(message_type):
    for index, message in enumerate(samples(message_type)):
        style = {"preserving_proto_field_name": index & 1, "use_integers_for_enums": index & 2}
        written = reference(message, always_print_fields_with_no_presence=index & 4, **style)
        assert read(message_type, json.dumps(written).encode()) == message


def test_equal_bytes_of_two_types_are_not_confused():
    reply = GetViewResponse(view={"table": {"id": "x"}, "you": {"player_id": "x"}})
    assert reply.view.table.SerializeToString() == reply.view.you.SerializeToString()
    assert json.loads(json_out.to_json(reply)) == reference(reply)


def test_not_a_number_stays_json():
    reply = GetHintResponse(hint={"criminal_dance": {"culprit": [float("nan")]}})
    assert json.loads(json_out.to_json(reply))["hint"]["criminalDance"]["culprit"] == ["NaN"]


def test_a_structs_numbers_print_as_people_write_them():
    settings = table_pb2.Settings(plugin={"n": [1, -0.0, 2.5, 1e300, float("nan"), float("-inf")]})
    settings.plugin.fields["unset"].Clear()
    assert b'"plugin":{"n":[1,0,2.5,1e300,null,null],"unset":null}' in json_out.to_json(settings)


def test_maps_are_written_in_a_fixed_order():
    keys, written = [f"key{n}" for n in range(40)], set()
    for seed in range(5):
        random.Random(seed).shuffle(keys)
        settings = table_pb2.Settings(labels=dict.fromkeys(keys, ""), plugin=dict.fromkeys(keys, 1))
        part = Fields(table_pb2.Settings, "labels", "plugin").of(settings)
        written.add((json_out.to_json(settings), to_binary(settings), part.binary))
    [(text, *_)] = written
    assert list(json.loads(text)["labels"]) == list(json.loads(text)["plugin"]) == sorted(keys)


def test_no_message_with_a_map_or_a_struct_is_left_to_json_format():
    for message in table_pb2.DESCRIPTOR.message_types_by_name.values():
        if {"labels", "plugin", "board"} & set(message.fields_by_name):
            assert json_out._converter(message) is not json_out._by_json_format, message.name


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ({"number": 0}, {"number": 0}),
        ({"text": ""}, {"text": ""}),
        ({"choiceKey": "", "number": 0}, {"number": 0}),
        ({"choiceKey": "", "text": ""}, {"text": ""}),
        ({"choiceKey": "", "number": 0, "text": "", "picked": None}, {"number": 0}),
        ({"choiceKey": "", "number": 0, "text": "hi"}, {"text": "hi"}),
        ({"choiceKey": "a", "number": 0, "text": ""}, {"choice_key": "a"}),
        ({"picked": {}, "number": 0, "text": ""}, {"picked": {}}),
    ],
)
def test_zero_is_an_answer_unless_another_is_given(body, meant):
    for ordered in (body, dict(reversed(body.items()))):
        assert read(ActRequest, json.dumps(ordered).encode()) == ActRequest(**meant)


def test_a_mask_takes_either_spelling():
    request = read(UpdateSettingsRequest, b'{"updateMask": "botDelay, white_rose,hints"}')
    assert request.update_mask.paths == ["bot_delay", "white_rose", "hints"]


@pytest.mark.parametrize("longest", ["315576000000.999999999s", "-315576000000.999999999s"])
def test_the_longest_durations_are_read(longest):
    settings = read(table_pb2.Settings, json.dumps({"botDelay": longest}).encode())
    assert settings.bot_delay.ToJsonString() == longest


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (b'{"updateMask": {"paths": ["hints"]}}', "updateMask must be one string"),
        (b'{"settings": {"botDelay": "-315576000001s"}}', "settings.botDelay is longer than"),
        (b'{"settings": {"labels": ["a"]}}', "settings.labels must be an object"),
        (b'{"settings": {"labels": {"a": 1}}}', 'settings.labels["a"] must be a string'),
        (b'{"settings": {"labels": {"a": "", "a": ""}}}', 'settings.labels["a"] is given twice'),
        (rb'{"settings": {"labels": {"\ud800": ""}}}', r'settings.labels["\ud800"] holds half a character'),
        (b'{"settings": {"plugin": 1}}', "settings.plugin must be an object"),
        (b'{"settings": {"plugin": {"a": [0, NaN]}}}', 'settings.plugin["a"][1] must be a finite number'),
        (b'{"settings": {"plugin": {"a": %s}}}' % (b"9" * 400), 'settings.plugin["a"] must be a finite'),
        (rb'{"settings": {"plugin": {"a": {"b": "\ud800"}}}}', 'settings.plugin["a"]["b"] holds half'),
    ],
)
def test_a_mistake_in_a_map_or_a_well_known_type_is_named(body, complaint):
    with pytest.raises(ApiError, match=re.escape(complaint)):
        read(UpdateSettingsRequest, body)


def test_the_memo_is_bounded(monkeypatch):
    monkeypatch.setattr(json_out, "MEMO_BYTES", 20_000)
    for version in range(500):
        reply = ActResponse(events=[table_pb2.TableEvent(version=version, text="x" * 200)])
        assert json.loads(json_out.to_json(reply))["events"][0]["version"] == version
    assert sum(map(len, json_out._memo.values())) <= 20_000


def test_mangled_json_is_read_or_refused_but_never_crashes():
    rng = random.Random(1)
    oddities = [
        "null",
        "[]",
        "{}",
        "[null]",
        "NaN",
        "-Infinity",
        "1e999",
        "9" * 400,
        '"\\udc00"',
        "true",
        '"١"',
    ]
    refused = 0
    for message_type in [method.request_type for method in METHODS] + [ActResponse, GetHintResponse]:
        for message in samples(message_type):
            lines = json.dumps(reference(message), indent=0).split("\n")
            for _ in range(4):
                mangled, at = lines.copy(), rng.randrange(len(lines))
                key, colon, _ = lines[at].rpartition(": ")
                mangled[at] = key + colon + rng.choice(oddities) + "," * lines[at].endswith(",")
                try:
                    read(message_type, "\n".join(mangled).encode())
                except ApiError as error:
                    refused += bool(error.to_status().message)
    assert refused > 1000
