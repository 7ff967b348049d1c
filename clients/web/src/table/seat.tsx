import { type Player, timestampMs } from "facedown-client";
import { Art } from "../ui/art.js";
import { Backs, Minis } from "../ui/cards.js";
import type { Bars, SeatScene } from "../games/drawing.js";
import { eventId } from "./log.js";
import { Avatar } from "./players.js";
import { useRoom } from "./room-context.js";
import type { Choosing } from "./use-choosing.js";
import { t } from "../words/index.js";

const SPEECH_MS = 7_000;

interface Props {
  player: Player;
  scene?: SeatScene;
  won?: boolean;
  bars?: Bars[];
  choosing?: Choosing;
}

export function Seat({ player, scene, won, bars = [], choosing }: Props) {
  const { table, you } = useRoom();
  const { seat, name } = player;
  const deciding = table.waitingOn.includes(seat);
  return (
    <div class="seat" data-seat={seat} data-deciding={deciding || undefined} role="group" aria-label={name}>
      <div class="nameplate">
        <Avatar player={player} />
        <bdi title={name}>{name}</bdi>
        {scene?.score !== undefined && (
          <b class="score" role="img" aria-label={t.points(scene.score)} title={t.points(scene.score)}>
            ★{scene.score}
          </b>
        )}
      </div>
      <div class="front">
        {scene &&
          (typeof scene.hand === "number" ? (
            <Backs count={scene.hand} />
          ) : (
            <span class="open-hand">
              <Minis faces={scene.hand} />
            </span>
          ))}
        {scene?.front}
        {seat === you.seat && <span class="unseen">{t.you}</span>}
        {deciding && <span class="unseen">{t.deciding}</span>}
        {player.autopilot && <span class="tag">{t.autopilot}</span>}
      </div>
      {bars.length > 0 && (
        <div class="bars">
          {bars.map((bar) => (
            <Bar {...bar} seat={seat} />
          ))}
        </div>
      )}
      {won && (
        <span class="crown" role="img" aria-label={t.winner} title={t.winner}>
          <Art name="crown" />
        </span>
      )}
      <Speech playerId={player.id} />
      {choosing?.openSeats.has(seat) && (
        <button
          class="target"
          aria-label={choosing.labelOf(seat) ?? t.choose(name)}
          title={choosing.labelOf(seat)}
          aria-pressed={choosing.chosenSeats.includes(seat) || undefined}
          onClick={() => choosing.touchSeat(seat)}
        />
      )}
    </div>
  );
}

function Bar({ label, art, chances, seat }: Bars & { seat: number }) {
  const percent = `${Math.round((chances[seat - 1] ?? 0) * 100)}%`;
  return (
    <div
      class="bar"
      style={{ "--filled": percent }}
      role="img"
      aria-label={`${label} ${percent}`}
      title={label}
    >
      <Art name={art} />
      <span>{label}</span>
      {percent}
    </div>
  );
}

/** The player's last line of chat, which fades by itself. The log has it for screen readers. */
function Speech({ playerId }: { playerId: string }) {
  const { events, clockOffsetMs } = useRoom();
  const event = events.findLast(({ kind }) => kind.case === "said" && kind.value.playerId === playerId);
  if (event?.kind.case !== "said" || !event.time) return null;
  if (Date.now() + clockOffsetMs - timestampMs(event.time) > SPEECH_MS) return null;
  return (
    <p class="speech" key={eventId(event)} dir="auto" aria-hidden="true">
      {event.kind.value.text}
    </p>
  );
}
