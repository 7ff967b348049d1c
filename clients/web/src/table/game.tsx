import { TableStatus } from "facedown-client";
import { useEffect, useState } from "preact/hooks";
import { Art } from "../ui/art.js";
import { Dock } from "./dock.js";
import { Ending } from "./ending.js";
import { Felt } from "./felt.js";
import type { Scene } from "../games/drawing.js";
import { drawingOf, namesOf } from "../games/index.js";
import { Line, Log } from "./log.js";
import { Replaying } from "./replay.js";
import { useRoom } from "./room-context.js";
import { Seat } from "./seat.js";
import { Toolbar } from "./toolbar.js";
import { useChoosing } from "./use-choosing.js";
import { useHint } from "./use-hint.js";
import { t } from "../words/index.js";

/** A table once the cards are dealt. */
export function Game() {
  const { view, table, you, game, events, fresh } = useRoom();
  const drawing = drawingOf(table.gameId);
  const scene = drawing.scene(view, events, namesOf(game, table.players));
  const finished = table.status === TableStatus.FINISHED;
  const choosing = useChoosing(drawing);
  const [wantsHints, setWantsHints] = useState(false);
  const hint = useHint(wantsHints && !finished);
  const [replaying, setReplaying] = useState(false);
  const latest = events.findLast(({ kind }) => kind.case !== "said");

  return (
    <div class="game" data-game={table.gameId} onKeyDown={(e) => e.key === "Escape" && choosing.cancel()}>
      <Toolbar wantsHints={wantsHints} setWantsHints={setWantsHints} />
      <div class="stage">
        {replaying ? (
          <Replaying drawing={drawing} onClose={() => setReplaying(false)} />
        ) : (
          <>
            {finished && <Ending how={scene.ending} onReplay={() => setReplaying(true)} />}
            <Felt
              scene={scene}
              drawing={drawing}
              fresh={fresh}
              caption={latest && <Line event={latest} />}
              seat={(player) => (
                <Seat
                  player={player}
                  scene={scene.seats[player.seat - 1]}
                  won={table.winners.includes(player.seat)}
                  bars={hint && drawing.bars(hint)}
                  choosing={choosing}
                />
              )}
            >
              {!finished && scene.result?.isNews && (
                <News key={scene.result.title} {...scene.result} busy={choosing.handIndex !== undefined} />
              )}
            </Felt>
            {!finished && <Dock hand={scene.hand} choosing={choosing} suggestion={hint?.suggestion} />}
          </>
        )}
      </div>
      <div class="aside">
        {you.seat > 0 && !finished && (
          <section class="panel secrets" tabIndex={0} aria-label={t.onlyYou}>
            <h2>
              <Art name="lock" /> {t.onlyYou}
            </h2>
            {scene.secrets}
          </section>
        )}
        {scene.result && (
          <details class="panel">
            <summary>{scene.result.title}</summary>
            {scene.result.body}
          </details>
        )}
        <Log />
      </div>
    </div>
  );
}

/** A round's result, until it is put away or the player reaches for a card. */
function News({ title, body, busy }: NonNullable<Scene["result"]> & { busy: boolean }) {
  const [putAway, setPutAway] = useState(false);
  useEffect(() => void (busy && setPutAway(true)), [busy]);
  if (putAway || busy) return null;
  return (
    <section class="panel news" aria-label={title}>
      <div class="row spread">
        <h2>{title}</h2>
        <button onClick={() => setPutAway(true)}>{t.continue}</button>
      </div>
      {body}
    </section>
  );
}
