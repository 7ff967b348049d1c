import { type Replay, ReplaySchema, type TableEvent, toJson } from "facedown-client";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Felt } from "./felt.js";
import type { Drawing } from "../games/drawing.js";
import { namesOf } from "../games/index.js";
import { Line } from "./log.js";
import { usePage } from "../page.js";
import { useRoom } from "./room-context.js";
import { Seat } from "./seat.js";
import { t } from "../words/index.js";

/** Steps through a finished game, an event at a time, with nothing hidden. */
export function Replaying({ drawing, onClose }: { drawing: Drawing; onClose(): void }) {
  const { attempt } = usePage();
  const { view, table, game, participant } = useRoom();
  const [events, setEvents] = useState<TableEvent[]>([]);
  const [step, setStep] = useState(1);
  const fresh = useMemo(() => events.slice(step - 1, step), [events, step]);

  useEffect(() => {
    attempt(async () => {
      const all = (await participant.getReplay()).events;
      const played = all.slice(all.findIndex(({ kind }) => kind.case === "gameStarted"));
      setEvents(played.slice(0, played.findIndex(({ kind }) => kind.case === "gameEnded") + 1));
    }).then((loaded) => loaded || onClose());
  }, [participant]);

  if (!fresh[0]) return <p class="waiting">{t.connecting}</p>;
  const scene = drawing.replayScene(view, events.slice(0, step), namesOf(game, table.players));
  const goTo = (next: number) => setStep(Math.min(Math.max(next, 1), events.length));
  return (
    <>
      <section class="panel replay">
        <div class="row spread">
          <h2>{t.replayTitle}</h2>
          <button onClick={() => attempt(async () => download(await participant.getReplay()))}>
            {t.save}
          </button>
          <button onClick={onClose}>{t.close}</button>
        </div>
        <div class="row">
          <button aria-label={t.previous} onClick={() => goTo(step - 1)}>
            ←
          </button>
          <button aria-label={t.next} class="primary" onClick={() => goTo(step + 1)}>
            →
          </button>
          <input
            type="range"
            aria-label={t.step}
            min={1}
            max={events.length}
            value={step}
            onInput={(e) => goTo(e.currentTarget.valueAsNumber)}
          />
          <span>
            {step}/{events.length}
          </span>
        </div>
      </section>
      <Felt
        scene={scene}
        drawing={drawing}
        fresh={fresh}
        caption={
          <div aria-live="polite">
            <Line event={fresh[0]} />
          </div>
        }
        seat={(player) => <Seat player={player} scene={scene.seats[player.seat - 1]} />}
      />
    </>
  );
}

/** Saves the file that `facedown verify` reads. */
function download(replay: Replay) {
  const json = JSON.stringify({ replay: toJson(ReplaySchema, replay, { alwaysEmitImplicit: true }) });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  link.download = `replay-${replay.table?.id}.json`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
