"""A TCP proxy on loopback that makes a network's faults. It runs in a thread of its own."""

import asyncio
import threading
from contextlib import contextmanager, suppress

HOST = "127.0.0.1"


class _Passage:
    """One client's connection, and the one made for it to the server."""

    def __init__(self, *writers):
        self.writers = writers
        self.flowing = asyncio.Event()
        self.flowing.set()
        self.subscribes = False
        self.swallows = False
        self.cut_at_reply = False

    def cut(self):
        for writer in self.writers:
            writer.transport.abort()
        self.flowing.set()


class Proxy:
    """Listens on `.port`. `.url` is that as a Redis URL, and `.connections` counts those accepted."""

    def __init__(self, target_port):
        self.target_port = target_port
        self.connections = 0
        self._passages = set()
        self._stalls_new = False
        self._marker = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._listener = self._await(asyncio.start_server(self._serve, HOST, 0))
        self.port = self._listener.sockets[0].getsockname()[1]
        self.url = f"redis://{HOST}:{self.port}"

    def cut(self):
        """Breaks every connection. New ones work."""
        self._each(_Passage.cut)

    def stall(self):
        """Holds back all bytes, both ways and on new connections too, until `heal`."""
        self._stalls_new = True
        self._each(lambda passage: passage.flowing.clear())

    def stall_subscribers(self):
        """Stalls the connections that have subscribed, and no other, until `heal`."""
        self._each(lambda passage: passage.subscribes and passage.flowing.clear())

    def swallow_replies(self):
        """On the present connections, requests arrive and no reply comes back."""
        self._each(lambda passage: setattr(passage, "swallows", True))

    def lose_reply_to(self, marker):
        """The next request that holds these bytes arrives, and its connection is cut in place of a reply."""
        self._marker = marker

    def heal(self):
        """Lets held bytes through, late as they are, and cuts the connections that have lost some."""
        self._stalls_new, self._marker = False, None
        self._each(lambda passage: passage.cut() if passage.swallows else passage.flowing.set())

    def close(self):
        async def shut_down():
            self._listener.close()
            serving = asyncio.all_tasks() - {asyncio.current_task()}
            for task in serving:
                task.cancel()
            await asyncio.gather(*serving, return_exceptions=True)

        self._await(shut_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _await(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _each(self, change):
        async def apply():
            for passage in self._passages:
                change(passage)

        self._await(apply())

    async def _serve(self, from_client, to_client):
        self.connections += 1
        passage = _Passage(to_client)
        if self._stalls_new:
            passage.flowing.clear()
        self._passages.add(passage)
        with suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection(HOST, self.target_port)
            passage.writers += (to_server,)
            await asyncio.gather(
                self._pump(passage, from_client, to_server, self._passes_request),
                self._pump(passage, from_server, to_client, self._passes_reply),
            )
        passage.cut()
        self._passages.discard(passage)

    async def _pump(self, passage, reader, writer, passes):
        with suppress(OSError):
            while data := await reader.read(65536):
                await passage.flowing.wait()
                if passes(passage, data) and not writer.is_closing():
                    writer.write(data)
                    await writer.drain()
        await passage.flowing.wait()
        writer.close()

    def _passes_request(self, passage, data):
        passage.subscribes = passage.subscribes or b"SUBSCRIBE" in data
        if self._marker and self._marker in data:
            self._marker, passage.cut_at_reply = None, True
        return True

    def _passes_reply(self, passage, _data):
        if passage.cut_at_reply:
            passage.cut()
        return not (passage.cut_at_reply or passage.swallows)


@contextmanager
def proxy_to(port):
    proxy = Proxy(port)
    try:
        yield proxy
    finally:
        proxy.close()
