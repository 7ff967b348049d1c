"""Plays a whole game against two bots, choosing at random: python whole_game.py [ADDRESS]"""

import asyncio
import random
import sys

from google.protobuf.duration_pb2 import Duration

from facedown.v1.table_pb2 import TABLE_STATUS_FINISHED, Settings
from facedown_client import Client


async def main(address: str = "127.0.0.1:50051") -> None:
    async with Client(address) as client:
        ann = await client.create_table("criminal_dance", "Ann", settings=Settings(bot_delay=Duration()))
        await ann.add_bot()
        await ann.add_bot()
        await ann.start_game()

        answered = ""
        async for update in ann.watch(from_start=True):
            for event in update.events:
                print(event.text)
            if update.view.table.status == TABLE_STATUS_FINISHED:
                break
            if update.rewound:
                answered = ""
            decision = update.view.you.decision
            if decision.choices and decision.id != answered:
                await ann.act(decision.id, random.choice(decision.choices))
                answered = decision.id


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
