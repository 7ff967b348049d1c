"""Plays in another process, where sets come in another order."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from facedown_engine.errors import CheckFailed


def in_another_process(hash_seed: str, complaint: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """What a module's function returns there, as JSON. The game may print too, so that is the last line."""
    program = (
        f"import json; from {function.__module__} import {function.__name__} as function; "
        f"print('\\n' + json.dumps(function(*{arguments!r})))"
    )
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run(
        [sys.executable, "-P", "-c", program], env=environment, capture_output=True, text=True
    )
    if child.returncode:
        raise CheckFailed(f"{complaint}\n{child.stderr}")
    return json.loads(child.stdout.splitlines()[-1])
