"""Replays from a real sandbox. `python -m tests.support.replays` writes the stored samples afresh."""

import json
from pathlib import Path

import httpx

from facedown_engine import GAMES, Rng
from tests.support.servers import serve

SAMPLES = Path(__file__).with_name("saved_replays")
_NAMES = ("Ann", "小明", "Cy", "Dee", "Eve", "Flo", "Gus", "Hal", "Ida", "Joe")


def record(server, game, *, players=None, options=None, rig=None):
    """Plays a game with chat, time-outs and a rematch. Returns the reply's bytes and the early seed hash."""
    with httpx.Client(base_url=f"{server.http}/v1", trust_env=False, timeout=60) as http:

        def call(path, token="", method="POST", **body):
            headers = {"authorization": f"Bearer {token}"} if token else {}
            reply = http.request(method, path, headers=headers, json=body or None)
            assert reply.is_success, reply.text
            return reply

        settings = {game.id: options or {}, "rig": rig}
        created = call("/tables", settings=settings, player_name=_NAMES[0]).json()
        host, code = created["token"], created["view"]["you"]["joinCode"]
        path = f"/tables/{created['view']['table']['id']}"
        guests = _NAMES[1 : players or game.player_counts[0]]
        tokens = [
            host,
            *(call("/tables:join", join_code=code, player_name=n).json()["token"] for n in guests),
        ]
        table = call(f"{path}:start", host).json()["view"]["table"]
        seed_hash, rng = table["seedHash"], Rng(table["seedHash"], "players")
        call(f"{path}:say", host, text="Good luck, {everyone}!")

        while waiting := table["waitingOn"]:
            if len(waiting) == 2 or table["version"] % 4 == 0:
                call(f"{path}:expireDeadline", host)
                table = call(f"{path}/view", host, "GET").json()["view"]["table"]
                continue
            token = tokens[rng.choice(waiting) - 1]
            decision = call(f"{path}/view", token, "GET").json()["view"]["you"]["decision"]
            answer = {"decision_id": decision["id"], "choice_key": rng.choice(decision["choices"])["key"]}
            table = call(f"{path}:act", token, **answer).json()["view"]["table"]

        call(f"{path}:leave", tokens[-1])
        call(f"{path}:rematch", host)
        return call(f"{path}/replay?language=en", host, "GET").content, seed_hash


def sample(game):
    return SAMPLES / f"{game.id}.json"


if __name__ == "__main__":
    SAMPLES.mkdir(exist_ok=True)
    with serve("--sandbox") as sandbox:
        for game in GAMES.values():
            if sample(game).exists():
                continue  # A released sample must go on opening, so it is never recorded again.
            reply, _ = min((record(sandbox, game) for _ in range(5)), key=lambda r: abs(len(r[0]) - 20_000))
            sample(game).write_text(json.dumps(json.loads(reply), ensure_ascii=False) + "\n", "utf-8")
