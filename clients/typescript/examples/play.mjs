// Plays a game of Criminal Dance against two bots, at random: node play.mjs http://127.0.0.1:8080
import { Client, durationFromMs, TableStatus } from "facedown-client";

const client = new Client(process.argv[2] ?? "http://127.0.0.1:8080", { language: "en" });
const participant = await client.createTable({
  playerName: "Ada",
  settings: { game: { case: "criminalDance", value: {} }, botDelay: durationFromMs(0) },
});
await participant.addBot();
await participant.addBot();
await participant.startGame();

let answered = "";
for await (const { view, events, rewound } of participant.watch({ fromStart: true })) {
  for (const event of events) console.log(event.text);
  if (view?.table?.status === TableStatus.FINISHED) break;

  // A decision stays in the view, under the same id, until the answer has landed.
  if (rewound) answered = "";
  const decision = view?.you?.decision;
  if (decision && decision.id !== answered) {
    answered = decision.id;
    await participant.act(decision, decision.choices[Math.floor(Math.random() * decision.choices.length)]);
  }
}
