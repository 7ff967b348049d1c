"""Our own Redis client: pipelined connections, routing to a shard's primary, and subscriptions.

With 25 callers at once, a command costs about 11 µs of CPU here and 137 µs through redis-py's asyncio
client, which takes a connection from its pool for each. redis-py still connects and parses for us.
"""
