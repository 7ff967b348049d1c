import { type Player, TableStatus } from "facedown-client";
import type { ComponentChildren } from "preact";
import { Art } from "../ui/art.js";
import { usePage } from "../page.js";
import { useRoom } from "./room-context.js";
import { t } from "../words/index.js";

/** A face for a player, with a dot that tells whether they are online. */
export function Avatar({ player }: { player: Player }) {
  const { online } = useRoom();
  const isBot = player.bot !== undefined;
  const here = online.includes(player.id);
  const status = isBot ? t.bot : here ? t.online : t.offline;
  return (
    <span
      class="avatar"
      style={{ "--hue": (player.seat * 137) % 360 }}
      data-online={isBot ? undefined : `${here}`}
      role="img"
      aria-label={status}
      title={status}
    >
      {isBot ? <Art name="bot" /> : [...player.name][0]}
    </span>
  );
}

/** A player in a list, with what the viewer may do about them. */
export function PlayerRow({ player, children }: { player: Player; children?: ComponentChildren }) {
  const { attempt } = usePage();
  const { table, you, online, participant } = useRoom();
  const isYou = player.id === you.playerId;
  const isPerson = player.bot === undefined;
  const inLobby = table.status === TableStatus.LOBBY;
  const mayCover = you.host || (you.seat > 0 && !online.includes(player.id));

  function remove() {
    if (inLobby || confirm(t.confirmRemove(player.name))) attempt(() => participant.leaveTable(player.id));
  }

  return (
    <li>
      <Avatar player={player} />
      <span class="who">
        <bdi>{player.name}</bdi> {isYou && <span class="tag">{t.you}</span>}{" "}
        {player.host && <span class="tag">{t.host}</span>}
      </span>
      {table.status === TableStatus.PLAYING && isPerson && !isYou && mayCover && (
        <button
          aria-pressed={player.autopilot}
          onClick={() => attempt(() => participant.setAutopilot(!player.autopilot, player.id))}
        >
          {t.autopilot}
        </button>
      )}
      {you.host && !isYou && (inLobby || isPerson) && (
        <button aria-label={t.remove(player.name)} title={t.remove(player.name)} onClick={remove}>
          ✕
        </button>
      )}
      {children}
    </li>
  );
}
