import json
import re
import subprocess

import pytest
from click.testing import CliRunner
from google.protobuf import json_format

from facedown.v1.table_service_pb2 import GetReplayResponse
from facedown_engine import GAMES
from facedown_service.cli.verify import MAX_FILE_BYTES, command
from tests.support.replays import record, sample
from tests.support.servers import clean_environment
from tests.support.tools import FACEDOWN

SAVED = sample(GAMES["white_rose"]).read_text("utf-8")
REPLY = json.loads(SAVED)
SEED_HASH = REPLY["replay"]["table"]["seedHash"]
INDENTED = json.dumps(REPLY, indent=4, ensure_ascii=False)


def verify(saved, *arguments):
    return CliRunner().invoke(command, ["-", *arguments], input=saved, env={"FACEDOWN_SEED_HASH": None})


def printed(**options):
    return json_format.MessageToJson(json_format.Parse(SAVED, GetReplayResponse()), **options).encode()


AS_PEOPLE_SAVE_IT = {
    "just the replay": json.dumps(REPLY["replay"]).encode(),
    "without zero values": printed(),
    "snake case": printed(preserving_proto_field_name=True),
    "enums as numbers": printed(use_integers_for_enums=True),
    "byte-order mark": SAVED.encode("utf-8-sig"),
    "PowerShell": INDENTED.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + SAVED).encode("utf-16-be"),
    "UTF-16 without a mark": SAVED.encode("utf-16-le"),
    "times respelled": re.sub(r"(\d)T([\d:.]+)Z", r"\1 \2+0800", SAVED).encode(),
    "blank lines around": f"\r\n\r\n{INDENTED}\n\n".encode(),
}

NOT_A_REPLAY = {
    "it is empty": b"\r\n",
    "it has no seed": b"{}",
    "it has no table": b'{"replay": {"seed": "x"}}',
    "it must be a JSON object": b"[]",
    "it is not JSON": SAVED[:999].encode(),
    "it is not UTF-8": b'{"seed": "\xe9"}',
    "nested more than": b"[" * 100_000,
    "the server's error": b'{"error": {"code": 400, "status": "FAILED_PRECONDITION"}}',
    '"view" is not a field': b'{"view": {}}',
    '"\\x1b[2J" is not a field': b'{"\\u001b[2J": 1}',
    "replay.seed is given twice": b'{"seed": "a", "seed": "b"}',
    "replay.moves[0].seat must be a whole number": b'{"moves": [{"seat": 1e99}]}',
}


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_it_reads_a_replay_as_people_save_it(form):
    result = verify(AS_PEOPLE_SAVE_IT[form])
    assert (result.exit_code, result.output) == (0, verify(SAVED.encode()).output)
    assert result.output.startswith("The replay adds up: white_rose, 5 players, ")


@pytest.mark.parametrize("cause", NOT_A_REPLAY)
def test_anything_else_is_refused_in_one_line(cause):
    result = verify(NOT_A_REPLAY[cause])
    (line,) = result.output.splitlines()
    assert result.exit_code == 2
    assert "Standard input is not a replay: " in line and cause in line


def test_a_file_has_a_size_limit():
    result = verify(SAVED.encode().ljust(MAX_FILE_BYTES + 1))
    assert result.exit_code == 2 and "over 32 MiB" in result.output


@pytest.mark.parametrize("name", ["missing.json", "."])
def test_a_file_that_cannot_be_read(tmp_path, name):
    result = CliRunner().invoke(command, [str(tmp_path / name)])
    assert result.exit_code == 2 and "cannot be read" in result.output


@pytest.mark.parametrize(
    ("typed", "exit_code", "said"),
    [
        (SEED_HASH, 0, "fits the hash that you noted"),
        (f' "{SEED_HASH.upper()}"\r\n', 0, "fits the hash that you noted"),
        ("0" * 64, 1, "the hash noted at the start"),
        (SEED_HASH[:8], 2, "64 hexadecimal digits"),
        ("", 2, "64 hexadecimal digits"),
    ],
)
def test_the_seed_hash(typed, exit_code, said):
    result = verify(SAVED.encode(), "--seed-hash", typed)
    assert result.exit_code == exit_code and said in result.output


def test_it_says_if_the_table_was_rigged(server):
    reply, _ = record(server, GAMES["white_rose"], rig={"seed": "種子"})
    result = verify(reply)
    assert result.exit_code == 0 and "The table was rigged" in result.output
    assert "rigged" not in verify(SAVED.encode()).output


def test_the_installed_command_names_a_fault_in_one_line(tmp_path):
    forged = json.loads(SAVED)
    forged["replay"]["table"]["winners"] = [9]
    (tmp_path / "replay.json").write_text(json.dumps(forged))
    run = subprocess.run(
        [FACEDOWN, "verify", tmp_path / "replay.json"],
        capture_output=True,
        text=True,
        env=clean_environment(),
    )
    real = ",".join(map(str, REPLY["replay"]["table"]["winners"]))
    assert (run.returncode, run.stdout) == (1, "")
    assert (
        run.stderr
        == f"facedown: The replay does not add up: table.winners is [9], but the moves give [{real}].\n"
    )
