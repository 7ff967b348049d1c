import type { GameInfo } from "facedown-client";
import { Card } from "./cards.js";
import { DialogButton } from "./controls.js";
import { drawingOf } from "./games/index.js";
import { t } from "./words/index.js";

export function RulesButton({ game }: { game: GameInfo }) {
  return (
    <DialogButton label={t.rules} title={game.name}>
      <p>{game.description}</p>
      {drawingOf(game.id)
        .rules()
        .map((paragraph) => (
          <p>{paragraph}</p>
        ))}
      <div class="glossary">
        {game.glossary.map((face) => (
          <Card face={face} withEffect />
        ))}
      </div>
    </DialogButton>
  );
}
