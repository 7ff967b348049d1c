import type { Table } from "facedown-client";
import { useLayoutEffect, useRef } from "preact/hooks";
import { goToTable } from "../route.js";
import { Art, ICONS } from "../ui/art.js";
import { Action } from "../ui/controls.js";
import { t } from "../words/index.js";
import { useRoom } from "./room-context.js";

export const outcome = ({ winners }: Table, seat = 0) =>
  winners.includes(seat) ? t.youWin : seat ? t.youLose : t.gameOver;

export function Ending({ how }: { how?: string }) {
  const { table, you, names, participant, leave } = useRoom();
  const won = table.winners.includes(you.seat);
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);

  return (
    <section class="dock ending">
      <h2 ref={heading} tabIndex={-1}>
        {won && <Art path={ICONS.crown} />} {outcome(table, you.seat)}
      </h2>
      <p>
        {how} {t.winners(table.winners.map(names.player))}
      </p>
      <div class="row">
        <Rematch />
        <button onClick={() => goToTable(participant, true)}>{t.replay}</button>
        <Action run={leave}>{t.leave}</Action>
      </div>
    </section>
  );
}

export function Rematch() {
  const { table, you, participant } = useRoom();
  const tableId = table.rematchTableId;
  if (!tableId && !you.seat && !you.host) return null;
  return (
    <>
      {tableId && (
        <p class="tag marked" role="alert">
          {t.rematchOpen}
        </p>
      )}
      <Action
        class="primary"
        run={async () =>
          goToTable(tableId ? { tableId, token: participant.token } : await participant.rematch())
        }
      >
        {tableId ? t.joinRematch : t.rematch}
      </Action>
    </>
  );
}
