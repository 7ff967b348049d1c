import { useLayoutEffect, useRef } from "preact/hooks";
import { Art } from "../ui/art.js";
import { usePage } from "../page.js";
import { useRoom } from "./room-context.js";
import { placeOf } from "../storage.js";
import { t } from "../words/index.js";

export function Ending({ how, onReplay }: { how?: string; onReplay(): void }) {
  const { attempt, go } = usePage();
  const { table, you, participant, leave } = useRoom();
  const winners = table.winners.map((seat) => table.players[seat - 1]?.name ?? "");
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);

  return (
    <section class="panel ending">
      <div>
        <h2 ref={heading} tabIndex={-1}>
          <Art name="crown" /> {table.winners.includes(you.seat) ? t.youWin : t.gameOver}
        </h2>
        <p>
          {how} {t.winners(winners)}
        </p>
      </div>
      <div class="row">
        {(you.seat > 0 || you.host) && (
          <button
            class="primary"
            onClick={() => attempt(async () => go(placeOf(await participant.rematch())))}
          >
            {table.rematchTableId ? t.joinRematch : t.rematch}
          </button>
        )}
        <button onClick={onReplay}>{t.replay}</button>
        <button onClick={leave}>{t.leave}</button>
      </div>
    </section>
  );
}
