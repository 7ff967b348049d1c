import type { TableEvent } from "facedown-client";
import {
  type Board,
  Card as Kind,
  Crystal,
  type Reveal,
  type Secrets,
  Stance,
  Team,
} from "facedown-client/white-rose";
import { Backs, Card, Minis, SecretTag } from "../../ui/cards.js";
import { Check, Count } from "../../ui/controls.js";
import { t } from "../../words/index.js";
import type { Drawing, Names, Scene } from "../drawing.js";
import { retell } from "./replay.js";

const keyOf = (card: Kind) => `CARD_${Kind[card]}`;
const facesOf = (cards: Kind[], names: Names) => cards.map((card) => names.face(keyOf(card)));
const crystalFace = (number: Crystal, names: Names) => ({
  ...names.face(`CRYSTAL_${Crystal[number]}`),
  number,
});
const happening = ({ kind }: TableEvent) => (kind.case === "whiteRose" ? kind.value.kind : undefined);

/** What the viewer can see of one seat's secrets. */
type Known = Partial<Pick<Secrets, "role" | "hand" | "crystal" | "faceDown">>;

export const whiteRose: Drawing = {
  cover: ["CARD_BISHOP", "CARD_ROSE", "CARD_DOUBLE_BLADE"],
  rules: () => t.rose.rules,
  roundPauseSeconds: 4,

  Options: () => (
    <>
      <Count label={t.rose.sacrificeTarget} name="game.sacrificeTarget" max={15} />
      <Count label={t.rose.killTarget} name="game.killTarget" max={15} />
      <Check label={t.rose.drawnCardOptional} name="game.drawnCardOptional" />
    </>
  ),

  scene({ game, you }, events, names) {
    if (game.case !== "whiteRose" || !game.value.board || !you) return { seats: [], hand: [] };
    const { board, secrets } = game.value;
    const { result } = board;
    const known = board.seats.map(({ seat }, index): Known => {
      if (result) return { role: result.roles[index], hand: result.hands[index]?.cards };
      return seat === you.seat ? { role: secrets?.role, faceDown: secrets?.faceDown } : {};
    });
    return {
      ...draw(board, known, result ? [] : you.learned, you.seat, names),
      hand: facesOf(secrets?.hand ?? [], names),
      secrets: secrets && <Identity secrets={secrets} learned={you.learned} names={names} />,
      ending: events.findLast((event) => happening(event)?.case === "ended")?.text,
    };
  },

  replayScene({ game }, events, names) {
    if (game.case !== "whiteRose" || !game.value.board) return { seats: [], hand: [] };
    const { board, secrets } = retell(game.value.board, events);
    return draw(board, secrets, [], 0, names);
  },

  gesture({ action }) {
    const kind = action?.game.case === "whiteRose" ? action.game.value.kind : undefined;
    if (kind?.case === "play") return { card: keyOf(kind.value), seats: [] };
    if (kind?.case === "passCoin") return { seats: [kind.value] };
    return { seats: kind?.case === "cast" ? kind.value.targets : [] };
  },

  flights(event) {
    const kind = happening(event);
    if (kind?.case === "coinPassed")
      return [{ from: kind.value.giver, to: kind.value.receiver, what: "coin" }];
    if (kind?.case === "ghostGiven") return [{ from: 0, to: kind.value, what: keyOf(Kind.GHOST) }];
    const laid = kind?.case === "decided" && kind.value.stance === Stance.PLAYED;
    return laid ? [{ from: kind.value.seat, to: 0, what: "back" }] : [];
  },

  bars: ({ game }) =>
    game.case === "whiteRose"
      ? [
          { label: t.rose.barBlade, art: keyOf(Kind.GREAT_BLADE), chances: game.value.bladeTeam },
          { label: t.rose.barRose, art: keyOf(Kind.ROSE), chances: game.value.rose },
        ]
      : [],
};

function draw(board: Board, known: Known[], learned: TableEvent[], viewer: number, names: Names): Scene {
  const faceDown = board.seats.filter(({ stance }) => stance === Stance.PLAYED).length;
  const reveal = board.lastReveal && (
    <Revealed key={board.lastReveal.round} reveal={board.lastReveal} names={names} />
  );
  return {
    status: (
      <>
        <p>{t.rose.round(board.round, board.seats.length)}</p>
        <Track name="altar" cards={board.altar} target={board.sacrificeTarget} names={names} />
        <Track name="dead" cards={board.dead} target={board.killTarget} names={names} />
        {board.spentBlades.length > 0 && (
          <p class="track">
            {t.rose.spent} <Minis faces={facesOf(board.spentBlades, names)} />
          </p>
        )}
      </>
    ),
    centre: board.crystal ? (
      <>
        <div class="arrives" key={board.crystal}>
          <Card face={crystalFace(board.crystal, names)} withEffect />
        </div>
        <Backs count={faceDown} label={t.rose.faceDown(faceDown)} />
      </>
    ) : (
      reveal
    ),
    seats: board.seats.map(({ seat, handSize, usedCrystal, stance }) => {
      const { role, hand, crystal, faceDown } = known[seat - 1] ?? {};
      return {
        hand: hand ? facesOf(hand, names) : handSize,
        front: (
          <>
            {board.coinSeat === seat && (
              <span class="coin" role="img" aria-label={t.rose.coin} title={t.rose.coin} />
            )}
            {usedCrystal || crystal ? (
              <span class={usedCrystal ? "used" : undefined}>
                <Minis faces={[crystalFace(usedCrystal ?? crystal!, names)]} />
              </span>
            ) : (
              <Minis faces={[{ key: "CRYSTAL_UNUSED", name: t.rose.unusedCrystal, description: "" }]} />
            )}
            {stance === Stance.PLAYED && <span class="tag marked">{t.rose.played}</span>}
            {stance === Stance.PASSED && <span class="tag">{t.rose.passed}</span>}
            {faceDown && <SecretTag text={names.face(keyOf(faceDown)).name} />}
            {board.targets.includes(seat) && <span class="tag danger">{t.rose.targeted}</span>}
            {!!role && !hand && <SecretTag text={names.face(keyOf(role)).name} />}
            {!!role && hand && (
              <span class="tag role" data-key={keyOf(role)}>
                {names.face(keyOf(role)).name}
              </span>
            )}
            {seat !== viewer && learned.map((event) => <Clue event={event} seat={seat} names={names} />)}
          </>
        ),
      };
    }),
    hand: [],
    result: board.lastReveal && { title: t.rose.reveal(board.lastReveal.round), isNews: false, body: reveal },
  };
}

/** The altar or the dead: a slot for each card that its target asks for. The Rose fills none. */
function Track(props: { name: "altar" | "dead"; cards: Kind[]; target: number; names: Names }) {
  const buds = props.cards.filter((card) => card !== Kind.ROSE);
  return (
    <p class={`track ${props.name}`}>
      <b>
        {t.rose[props.name]} {buds.length}/{props.target}
      </b>
      <span class="minis">
        <Minis faces={facesOf(buds, props.names)} />
        {Array.from({ length: props.target - buds.length }, () => (
          <span class="slot" />
        ))}
        {props.cards.includes(Kind.ROSE) && <Minis faces={facesOf([Kind.ROSE], props.names)} />}
      </span>
    </p>
  );
}

function Revealed({ reveal, names }: { reveal: Reveal; names: Names }) {
  const { cards, owners, killed, sacrificed } = reveal;
  return (
    <div class="reveal">
      {facesOf(cards, names).map((face, index) => (
        <span style={{ animationDelay: `${index * 150}ms` }}>
          <Card face={face} />
          {owners[index] && <bdi>{names.player(owners[index])}</bdi>}
        </span>
      ))}
      <p>
        {killed.length
          ? t.rose.killed(killed.length)
          : sacrificed.length
            ? t.rose.saved(sacrificed.length)
            : t.rose.quiet}
      </p>
    </div>
  );
}

/** What a private event said about a seat. */
function Clue({ event, seat, names }: { event: TableEvent; seat: number; names: Names }) {
  const kind = happening(event);
  if (kind?.case === "woke" && kind.value.seats.includes(seat)) return <SecretTag text={t.rose.woke} />;
  if (kind?.case === "glimpsed" && kind.value.seats.includes(seat))
    return <SecretTag text={t.rose.glimpsed} />;
  if (kind?.case !== "peeked" || kind.value.seat !== seat) return null;
  return <SecretTag text={t.rose.peeked(names.face(keyOf(kind.value.card)).name)} />;
}

function Identity({ secrets, learned, names }: { secrets: Secrets; learned: TableEvent[]; names: Names }) {
  return (
    <>
      <p class="headline">
        {t.rose.youAre(names.face(keyOf(secrets.role)).name, secrets.team === Team.ROSE)}
      </p>
      {secrets.crystal && <Card face={crystalFace(secrets.crystal, names)} withEffect />}
      {learned.map((event) => happening(event)?.case !== "dealt" && <p>{event.text}</p>)}
    </>
  );
}
