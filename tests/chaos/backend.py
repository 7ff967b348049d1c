"""The webhook receiver of a run, which records each post that it accepts."""

import asyncio
import time
from collections import Counter, defaultdict

from tests.chaos.history import Event, Post
from tests.support.webhooks import Receiver


class Backend(Receiver):
    def __init__(self):
        super().__init__()
        self.accepted = defaultdict(list)
        """By table id."""
        self.refuses_results_of = set()
        self.hangs_for = None
        """A replica, by the path that it posts to."""
        self.answers = Counter()
        """By status."""
        self.loop = asyncio.get_running_loop()

    def note(self, request, post):
        table_id = post.data.record.table.id
        if request.match_info["path"] == self.hangs_for:
            post.status = None
        elif post.type == "table.finished" and table_id in self.refuses_results_of:
            post.status = 409
        self.answers[post.status] += 1
        if post.status == 204:
            events = tuple(map(Event.of, post.data.events))
            self.accepted[table_id].append(Post(post.id, post.type, time.time(), events))

    async def wait_for_last_posts(self, tables, patience):
        """If one does not come, the checker will say so."""
        waiting, give_up_at = [t for t in tables if t.webhooks and t.replay], time.monotonic() + patience
        while waiting and time.monotonic() < give_up_at:
            await asyncio.sleep(0.05)
            waiting = [t for t in waiting if t.last_post_type not in [post.type for post in t.posts]]
