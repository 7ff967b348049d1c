import { TableStatus } from "facedown-client";
import { DialogButton } from "../ui/controls.js";
import { Invite } from "./invite.js";
import { usePage } from "../page.js";
import { PlayerRow } from "./players.js";
import { useRoom } from "./room-context.js";
import { RulesButton } from "./rules.js";
import { t } from "../words/index.js";

export function Toolbar({
  wantsHints,
  setWantsHints,
}: {
  wantsHints: boolean;
  setWantsHints(wanted: boolean): void;
}) {
  const { attempt } = usePage();
  const { table, you, game, participant, leave } = useRoom();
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
          onClick={() => attempt(() => participant.setAutopilot(!me.autopilot))}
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
        {table.seedHash && (
          <p class="muted">
            {t.seedHash} <code class="hash">{table.seedHash}</code>
          </p>
        )}
        <button onClick={leave}>{t.leave}</button>
      </DialogButton>
    </div>
  );
}
