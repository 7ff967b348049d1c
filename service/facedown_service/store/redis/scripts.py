"""The Lua scripts, each of which documents its own keys and arguments.

None is flagged `no-writes`, so a primary that has been made a replica refuses even a read
instead of answering it from old data.
"""

import hashlib
from importlib.resources import files


class Script:
    def __init__(self, name: str) -> None:
        self.source = files(__package__).joinpath("lua", f"{name}.lua").read_bytes()
        self.digest = hashlib.sha1(self.source, usedforsecurity=False).hexdigest().encode()


ADVANCE = Script("advance")
RENEW_LEASES = Script("renew_leases")
CLAIM_DUE = Script("claim_due")
COMMIT = Script("commit")
COUNT = Script("count")
FIND = Script("find")
LOAD = Script("load")
OPEN = Script("open")
