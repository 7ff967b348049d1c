"""Takes the compare-and-set out of the ordinary commit, in any process with this folder on its PYTHONPATH."""

import hashlib

from facedown_service.store.redis.scripts import ADVANCE

COMPARISON = b"call('HGET', state, 'revision') ~= expected"

if COMPARISON not in ADVANCE.source:
    raise SystemExit("advance.lua has changed: its comparison is no longer where this patch looks for it.")
ADVANCE.source = ADVANCE.source.replace(COMPARISON, b"false")
ADVANCE.digest = hashlib.sha1(ADVANCE.source).hexdigest().encode()
