"""Moves the clock of a process with this folder on its PYTHONPATH, by the seconds in the file CLOCK_SKEW."""

import mmap
import os
import struct
import time
from pathlib import Path

with Path(os.environ["CLOCK_SKEW"]).open("rb") as file:
    _skew = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
_true_time_ns = time.time_ns

time.time_ns = lambda: _true_time_ns() + struct.unpack("q", _skew)[0] * 10**9
