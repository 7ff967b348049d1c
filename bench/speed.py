"""Cost and latency per action, beside boardgame.io. Each round runs every row once, on new processes."""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from bench import processes
from bench.load import Figures, Load

PACED_RATE = 250


@dataclass(frozen=True)
class Row:
    load: Load
    replicas: int = 1
    on_redis: bool = True

    @property
    def is_peer(self) -> bool:
        return self.load.wire == "peer"


PEER, GRPC, REST, CONNECT, FLOOR = "boardgame.io", "gRPC", "REST with SSE", "Connect", "Bare grpc.aio"
SOCKET, JSON_SOCKET = "Socket, binary", "Socket, JSON"
PROXIED, SCATTERED = f"{SOCKET}, eight replicas through nginx", f"{SOCKET}, eight replicas, scattered"
ONE_OF_EIGHT = f"{SOCKET}, one replica through nginx, 6 tables"
PEERS = f"{PEER}, eight processes"
ROWS = {
    PEER: Row(Load(wire="peer", warm_up=4)),  # Its compiler needs the time.
    SOCKET: Row(Load(wire="socket")),
    JSON_SOCKET: Row(Load(wire="socket-json")),
    REST: Row(Load(wire="rest")),
    GRPC: Row(Load(wire="grpc")),
    FLOOR: Row(Load(wire="grpc"), on_redis=False),
    CONNECT: Row(Load(wire="connect")),
    f"{SOCKET}, text": Row(Load(wire="socket", language="en")),
    f"{SOCKET}, text and scene": Row(Load(wire="socket", language="en", scene=True)),
    f"{REST}, text": Row(Load(wire="rest", language="en")),
    f"{GRPC}, text": Row(Load(wire="grpc", language="en")),
    f"{CONNECT}, text": Row(Load(wire="connect", language="en")),
    PROXIED: Row(Load(wire="socket", placing="by proxy"), replicas=8),
    ONE_OF_EIGHT: Row(Load(wire="socket", placing="by proxy", tables=6)),
    SCATTERED: Row(Load(wire="socket", placing="by seat"), replicas=8),
    PEERS: Row(Load(wire="peer", placing="by table", warm_up=4), replicas=8),
    f"{GRPC}, White Rose for ten": Row(Load(wire="grpc", game="white_rose", players=10)),
    f"{REST}, embedded store": Row(Load(wire="rest"), on_redis=False),
}
COLUMNS = {
    "server_us": "Server CPU, µs",
    "redis_us": "Redis CPU, µs",
    "actions_per_second": "Actions a second",
    "update_bytes": "Bytes per update",
    "p50_ms": "p50, ms",
    "p99_ms": "p99, ms",
}
RATIOS = [
    *((row, PEER) for row in (SOCKET, JSON_SOCKET, REST, CONNECT, GRPC)),
    (GRPC, FLOOR),
    *((f"{row}, text", row) for row in (SOCKET, REST, GRPC, CONNECT)),
    (f"{SOCKET}, text and scene", f"{SOCKET}, text"),
    *((row, base) for row in (PROXIED, SCATTERED) for base in (SOCKET, PEER, PEERS)),
    (ONE_OF_EIGHT, SOCKET),
]
"""Each is taken within a round, since the machine's own speed drifts."""


def measure(name: str, venv: Path, seconds: float, results: dict[str, list[Figures]]) -> Figures:
    row = ROWS[name]
    with ExitStack() as stack:
        store = stack.enter_context(processes.redis()) if row.on_redis else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if row.is_peer and store:
            servers = [processes.peer(store) for _ in range(row.replicas)]
        elif name == FLOOR:
            servers = [processes.floor(round(results[GRPC][-1]["update_bytes"]), venv)]
        else:
            servers = [processes.facedown(store, venv) for _ in range(row.replicas)]
        # Each process needs a warm-up of its own. Cut short, the peer's would flatter every ratio to it.
        usual = row.load.warm_up if row.is_peer else 0
        warm_up = max(usual, seconds * row.replicas)
        load = replace(row.load, seconds=seconds, warm_up=warm_up, paced_rate=PACED_RATE)
        running, proxy = [stack.enter_context(server) for server in servers], None
        if load.placing == "by proxy":
            proxy = stack.enter_context(processes.nginx(running, folder))
        return load.run(running, store, proxy)


def spread(values: list[float], digits: int) -> str:
    middle, least, most = (f"{v:,.{digits}f}" for v in (statistics.median(values), min(values), max(values)))
    return middle if least == most else f"{middle} ({least}–{most})"


def report(results: dict[str, list[Figures]]) -> None:
    print(f"| | {' | '.join(COLUMNS.values())} |\n{'|---' * (1 + len(COLUMNS))}|")
    for name, rounds in results.items():
        cells = [
            spread([r[column] for r in rounds], 1 if column.endswith("_ms") else 0) for column in COLUMNS
        ]
        print(f"| {name} | {' | '.join(cells)} |")


def report_ratios(results: dict[str, list[Figures]], ratios: list[tuple[str, str]]) -> None:
    def ratio(row: str, figure: str, base: str, base_figure: str) -> str:
        rounds = zip(results[row], results[base], strict=True)
        return spread([one[figure] / other[base_figure] for one, other in rounds], 2)

    print("\n| Ratio | CPU per action | p99 |\n|---|---|---|")
    for row, base in ratios:
        if row in results and base in results:
            cells = [ratio(row, figure, base, figure) for figure in ("server_us", "p99_ms")]
            print(f"| {row} ÷ {base} | {' | '.join(cells)} |")
    if GRPC in results:
        print(f"| Redis ÷ the gRPC server | {ratio(GRPC, 'redis_us', GRPC, 'server_us')} | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=4, help="for each phase of each row")
    parser.add_argument("--row", action="append", choices=ROWS, help="repeatable; all if not given")
    parser.add_argument(
        "--against",
        action="append",
        type=Path,
        default=[],
        metavar="VENV",
        help="repeatable; also serves each row from there, as with another Python or another version",
    )
    arguments = parser.parse_args()
    wanted = set(arguments.row or ROWS)
    if FLOOR in wanted:
        wanted.add(GRPC)

    runs, ratios = {}, list(RATIOS)
    for name in filter(wanted.__contains__, ROWS):
        runs[name] = name, processes.OUR_VENV
        for venv in () if ROWS[name].is_peer else arguments.against:
            runs[f"{name} in {venv}"] = name, venv.absolute()
            ratios.append((name, f"{name} in {venv}"))

    results: dict[str, list[Figures]] = defaultdict(list)
    for number in range(1, arguments.rounds + 1):
        for title, (name, venv) in runs.items():
            results[title].append(measure(name, venv, arguments.seconds, results))
            print(f"Round {number}, {title}: {results[title][-1]['server_us']:.0f} µs", file=sys.stderr)
    report(results)
    report_ratios(results, ratios)


if __name__ == "__main__":
    main()
