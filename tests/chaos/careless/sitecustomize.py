"""Takes the compare-and-set out of the ordinary commit, in any process with this folder on its PYTHONPATH."""

import hashlib

from facedown_service.store.redis.scripts import COMMIT

COMPARISON = b"call('HGET', write.state, 'revision') ~= write.expected"

if COMPARISON not in COMMIT.source:
    raise SystemExit("commit.lua has changed: its comparison is no longer where this patch looks for it.")
COMMIT.source = COMMIT.source.replace(COMPARISON, b"(#write.effects > 0 and %b)" % COMPARISON)
COMMIT.digest = hashlib.sha1(COMMIT.source).hexdigest().encode()
