import { BotLevel } from "facedown-client";
import { useState } from "preact/hooks";
import { Invite } from "../table/invite.js";
import { Log } from "../table/log.js";
import { usePage } from "../page.js";
import { PlayerRow } from "../table/players.js";
import { useRoom } from "../table/room-context.js";
import { RulesButton } from "../table/rules.js";
import { t } from "../words/index.js";

export function Lobby() {
  const { attempt } = usePage();
  const { table, you, game, participant, leave } = useRoom();
  // The host's order stays on this page until it is sent with the start.
  const [order, setOrder] = useState<string[]>([]);
  const rank = (id: string) => (order.includes(id) ? order.indexOf(id) : order.length);
  const players = [...table.players].sort((a, b) => rank(a.id) - rank(b.id));
  const ids = players.map(({ id }) => id);
  const missing = game.minPlayers - players.length;
  const full = players.length >= game.maxPlayers;

  /** The table is round: the first seat moves up to be the last. */
  function moveUp(index: number) {
    const above = (index + ids.length - 1) % ids.length;
    setOrder(ids.map((id, at) => (at === index ? ids[above]! : at === above ? ids[index]! : id)));
  }

  return (
    <div class="lobby">
      <div class="toolbar">
        <h1>{game.name}</h1>
        <RulesButton game={game} />
        <button onClick={leave}>{t.leave}</button>
      </div>
      <section class="panel">
        <h2>{t.seated(players.length, game.maxPlayers)}</h2>
        <ol class="players">
          {players.map((player, index) => (
            <PlayerRow key={player.id} player={player}>
              {you.host && players.length > 1 && (
                <button
                  aria-label={t.moveUp(player.name)}
                  title={t.moveUp(player.name)}
                  onClick={() => moveUp(index)}
                >
                  ↑
                </button>
              )}
            </PlayerRow>
          ))}
        </ol>
        <p class="muted">
          {missing > 0 ? t.needMore(missing) : you.host ? t.seatOrderHelp : t.waitingForHost}
        </p>
        {you.host && (
          <div class="row">
            <button
              class="primary"
              disabled={missing > 0}
              onClick={() => attempt(() => participant.startGame(ids))}
            >
              {t.start}
            </button>
            <button disabled={full} onClick={() => attempt(() => participant.addBot())}>
              {t.addBot}
            </button>
            <button
              disabled={full}
              onClick={() => attempt(() => participant.addBot({ level: BotLevel.RANDOM }))}
            >
              {t.addRandomBot}
            </button>
          </div>
        )}
      </section>
      {you.joinCode && (
        <section class="panel">
          <h2>{t.invite}</h2>
          <Invite code={you.joinCode} />
        </section>
      )}
      <Log />
    </div>
  );
}
