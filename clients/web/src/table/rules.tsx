import type { GameInfo } from "facedown-client";
import { Card } from "../ui/cards.js";
import { DialogButton } from "../ui/controls.js";
import { drawingOf } from "../games/index.js";
import { t } from "../words/index.js";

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
