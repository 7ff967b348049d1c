"""Loaded by schemathesis. Points most generated requests at real tables, with their tokens."""

import os
import zlib

import httpx
import schemathesis

http = httpx.Client(base_url=os.environ["FACEDOWN_UNDER_TEST"], timeout=60)
DESTRUCTIVE = {"DeleteTable", "LeaveTable", "StartGame", "Act", "SetAutopilot"}


def new_table(game, stage):
    settings = {game: {}, "hints": True, "botDelay": "0s", "decisionTimeout": "3600s", "rig": {"seed": "1"}}
    if game == "criminalDance":
        settings[game]["targetScore"] = 1
    created = http.post("/v1/tables", json={"settings": settings, "playerName": "Ann"}).json()
    url, auth = (
        f"/v1/tables/{created['view']['table']['id']}",
        {"authorization": f"Bearer {created['token']}"},
    )
    if stage != "lobby":
        for _ in range(4):
            http.post(f"{url}:addBot", json={"level": "BOT_LEVEL_RANDOM"}, headers=auth).raise_for_status()
        http.post(f"{url}:start", headers=auth).raise_for_status()
        if stage == "finished":
            http.post(f"{url}:setAutopilot", json={"enabled": True}, headers=auth).raise_for_status()
        awaited = "TABLE_STATUS_FINISHED" if stage == "finished" else '"decision":'
        with http.stream("GET", f"{url}:watch", headers=auth) as watch:
            next(line for line in watch.iter_lines() if awaited in line)
    return http.get(f"{url}/view", headers=auth).json()["view"], auth


KINDS = [
    (game, stage) for game in ("criminalDance", "whiteRose") for stage in ("lobby", "playing", "finished")
]
tables = {}


@schemathesis.hook
def before_call(context, case, kwargs):
    name = case.operation.definition.raw["operationId"]
    body = case.body if isinstance(case.body, dict) else {}
    # Chosen by the request itself, so that a run with the same seed is the same run.
    lot = zlib.crc32(repr((case.path_parameters, case.query, case.body)).encode())
    if lot % 5 == 0 or name == "WatchTable":  # A real watch would never end.
        return
    game, stage = kind = KINDS[lot % len(KINDS)]
    if kind not in tables:
        tables[kind] = new_table(game, stage)
    view, auth = tables.pop(kind) if name in DESTRUCTIVE and stage != "finished" else tables[kind]
    if name in ("DeleteTable", "LeaveTable"):
        tables.pop(kind, None)
    if "tableId" in (case.path_parameters or {}):
        case.path_parameters["tableId"] = view["table"]["id"]
        case.headers = {k: v for k, v in (case.headers or {}).items() if k.lower() != "authorization"} | auth
    if lot % 5 > 1:
        body.pop("requestId", None)
        if name == "JoinTable":
            body["joinCode"] = view["you"]["joinCode"]
        if name == "Act" and (decision := view["you"].get("decision")):
            body["decisionId"] = decision["id"]
            body.pop("expectedVersion", None)
            if "action" not in body:
                body["choiceKey"] = decision["choices"][0]["key"]
