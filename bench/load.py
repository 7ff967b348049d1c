"""Runs the driver against servers that are up."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from bench.processes import BENCH, Process

Figures = dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Load:
    wire: Literal["peer", "grpc", "rest", "connect", "socket", "socket-json"]
    mode: Literal["busy", "idle", "soak"] = "busy"
    """Playing flat out; only watching; or playing while memory is sampled."""
    game: str = "criminal_dance"
    players: int = 5
    language: str = ""
    tables: int = 50
    warm_up: float = 2
    seconds: float = 4
    paced_rate: int = 0
    """Actions a second in a second phase, which gives the latencies."""

    def run(self, servers: Sequence[Process], store: Process | None) -> Figures:
        """Calls go to the first server, and watches to the last."""
        plan = asdict(self) | {
            "call_at": servers[0].addresses[self.wire],
            "watch_at": servers[-1].addresses[self.wire],
            "server_pids": [server.pid for server in servers],
            "redis_pids": [store.pid] if store else [],
        }
        command = ["node", str(BENCH / "driver/main.js"), json.dumps(plan)]
        printed = subprocess.check_output(command, timeout=self.warm_up + 2 * self.seconds + 300)
        figures: Figures = json.loads(printed)
        return figures
