import { Client, FacedownError } from "facedown-client";
import { Card } from "facedown-client/criminal-dance";
import { Team } from "facedown-client/white-rose";

const client = new Client("http://127.0.0.1:8080");
const participant = await client.createTable({
  settings: { game: { case: "whiteRose", value: { killTarget: 4 } } },
});

for await (const { view } of participant.watch()) {
  if (view?.game.case === "criminalDance") view.game.value.secrets?.hand.includes(Card.CULPRIT);
  if (view?.game.case === "whiteRose") view.game.value.secrets?.team === Team.ROSE;
}

// @ts-expect-error: an option of the other game
await client.createTable({ settings: { game: { case: "whiteRose", value: { targetScore: 4 } } } });

// @ts-expect-error: no such reason
export const isFull = (error: FacedownError) => error.reason === "TABLE_IS_FULL";
