import { type Hint, TableStatus } from "facedown-client";
import { useEffect, useState } from "preact/hooks";
import { Art } from "./art.js";
import { DialogButton } from "./controls.js";
import { Dock } from "./dock.js";
import { Felt } from "./felt.js";
import type { Scene } from "./games/drawing.js";
import { drawingOf, namesOf } from "./games/index.js";
import { Invite } from "./invite.js";
import { Line, Log } from "./log.js";
import { usePage } from "./page.js";
import { PlayerRow } from "./players.js";
import { Replaying } from "./replay.js";
import { useRoom } from "./room-context.js";
import { RulesButton } from "./rules.js";
import { Seat } from "./seat.js";
import { placeOf } from "./storage.js";
import { useChoosing } from "./use-choosing.js";
import { t } from "./words/index.js";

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
            {finished && <Ending scene={scene} onReplay={() => setReplaying(true)} />}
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
        {scene.result && !finished && (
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

/** The hint for the table as it is now. An older one would mislead, but its bars can stay until the next. */
function useHint(wanted: boolean) {
  const { session, table } = useRoom();
  const [got, setGot] = useState<{ hint: Hint; version: number }>();
  useEffect(() => {
    let current = wanted;
    if (wanted) {
      session.getHint().then(
        (hint) => current && setGot({ hint, version: table.version }),
        () => current && setGot(undefined),
      );
    }
    return () => void (current = false);
  }, [wanted, session, table.version]);
  if (!wanted || !got) return undefined;
  return got.version === table.version ? got.hint : { ...got.hint, suggestion: undefined };
}

function Toolbar({
  wantsHints,
  setWantsHints,
}: {
  wantsHints: boolean;
  setWantsHints(wanted: boolean): void;
}) {
  const { attempt } = usePage();
  const { table, you, game, session, leave } = useRoom();
  const me = table.status === TableStatus.PLAYING ? table.players[you.seat - 1] : undefined;
  return (
    <div class="toolbar">
      <h1>
        {game.name} {!you.seat && <span class="tag">{t.watching}</span>}
      </h1>
      {me && table.settings?.hints && (
        <button aria-pressed={wantsHints} onClick={() => setWantsHints(!wantsHints)}>
          {t.hints}
        </button>
      )}
      {me && (
        <button
          aria-pressed={me.autopilot}
          onClick={() => attempt(() => session.setAutopilot(!me.autopilot))}
        >
          {t.autopilot}
        </button>
      )}
      <RulesButton game={game} />
      <DialogButton label={t.table}>
        <ol class="players">
          {table.players.map((player) => (
            <PlayerRow key={player.id} player={player} />
          ))}
        </ol>
        {you.joinCode && !table.settings?.noSpectators && (
          <>
            <h3>{t.inviteToWatch}</h3>
            <Invite code={you.joinCode} />
          </>
        )}
        <button onClick={leave}>{t.leave}</button>
      </DialogButton>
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

function Ending({ scene, onReplay }: { scene: Scene; onReplay(): void }) {
  const { attempt, go } = usePage();
  const { table, you, session, leave } = useRoom();
  const winners = table.winners.map((seat) => table.players[seat - 1]?.name ?? "");
  return (
    <section class="panel ending">
      <h2>
        <Art name="crown" /> {table.winners.includes(you.seat) ? t.youWin : t.gameOver}
      </h2>
      <p>{t.winners(winners)}</p>
      {scene.ending}
      <div class="row">
        {(you.seat > 0 || you.host) && (
          <button class="primary" onClick={() => attempt(async () => go(placeOf(await session.rematch())))}>
            {table.rematchTableId ? t.joinRematch : t.rematch}
          </button>
        )}
        <button onClick={onReplay}>{t.replay}</button>
        <button onClick={leave}>{t.leave}</button>
      </div>
    </section>
  );
}
