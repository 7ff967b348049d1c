import type { TableEvent } from "facedown-client";
import { type Board, Card as Kind, type RoundResult } from "facedown-client/criminal-dance";
import { Card, Minis, SecretTag } from "../../ui/cards.js";
import { Count, Select } from "../../ui/controls.js";
import { t } from "../../words/index.js";
import { retell } from "./replay.js";
import type { Drawing, Names, Scene } from "../drawing.js";

const keyOf = (card: Kind) => `CARD_${Kind[card]}`;
const facesOf = (cards: Kind[], names: Names) => cards.map((card) => names.face(keyOf(card)));
const happening = ({ kind }: TableEvent) => (kind.case === "criminalDance" ? kind.value.kind : undefined);

export const criminalDance: Drawing = {
  cover: ["CARD_DETECTIVE", "CARD_CULPRIT", "CARD_DOG"],
  rules: () => t.dance.rules,
  roundPauseSeconds: 7,

  Options: () => (
    <>
      <Count label={t.dance.targetScore} name="game.targetScore" max={50} />
      <Select
        label={t.dance.specials}
        name="game.specials"
        choices={Object.entries(t.dance.specialsChoices)}
      />
      <Select label={t.dance.filler} name="game.filler" choices={Object.entries(t.dance.fillerChoices)} />
    </>
  ),

  scene({ game, you }, events, names) {
    if (game.case !== "criminalDance" || !game.value.board) return { seats: [], hand: [] };
    const { board, secrets } = game.value;
    const hands = board.turnSeat ? undefined : board.lastRound?.hands.map(({ cards }) => cards);
    return {
      ...draw(board, events, names, hands),
      hand: facesOf(secrets?.hand ?? [], names),
      secrets: (
        <>
          {you?.learned.map((event) => {
            const kind = happening(event);
            return (
              <p>
                {event.text} {kind?.case === "handSeen" && <Minis faces={facesOf(kind.value.cards, names)} />}
              </p>
            );
          })}
          {secrets?.picked && <SecretTag text={t.dance.picked(names.face(keyOf(secrets.picked)).name)} />}
        </>
      ),
    };
  },

  replayScene({ game }, events, names) {
    if (game.case !== "criminalDance" || !game.value.board) return { seats: [], hand: [] };
    const { board, hands } = retell(game.value.board, events);
    return draw(board, events, names, hands);
  },

  gesture({ action }) {
    const kind = action?.game.case === "criminalDance" ? action.game.value.kind : undefined;
    if (!kind?.case) return { seats: [] };
    if (kind.case !== "play") return { card: keyOf(kind.value), seats: [] };
    return { card: keyOf(kind.value.card), seats: kind.value.target ? [kind.value.target] : [] };
  },

  flights(event) {
    const kind = happening(event);
    if (kind?.case === "played" || kind?.case === "discarded") {
      return [{ from: kind.value.seat, to: 0, what: keyOf(kind.value.card) }];
    }
    if (kind?.case !== "cardsMoved") return [];
    const what = kind.value.cause === Kind.DOG ? keyOf(Kind.DOG) : "back";
    return kind.value.transfers.map(({ giver, receiver }) => ({ from: giver, to: receiver, what }));
  },

  bars: ({ game }) =>
    game.case === "criminalDance"
      ? [{ label: t.dance.culprit, art: keyOf(Kind.CULPRIT), chances: game.value.culprit }]
      : [],
};

function draw(board: Board, events: TableEvent[], names: Names, openHands?: Kind[][]): Scene {
  const last = events.map(happening).findLast((kind) => kind?.case === "played")?.value;
  const plays = board.seats.flatMap(({ played }) => played).length;
  const result = board.lastRound && <Result result={board.lastRound} names={names} />;
  const nameOf = (card: Kind) => names.face(keyOf(card)).name;
  return {
    status: <p>{t.dance.status(board.round, board.targetScore)}</p>,
    centre: last && (
      <div class="arrives" key={`${board.round}.${plays}`}>
        <Card face={names.face(keyOf(last.card))} />
      </div>
    ),
    seats: board.seats.map(({ seat, handSize, score, accomplice, played, discarded }) => ({
      hand: openHands ? facesOf(openHands[seat - 1] ?? [], names) : handSize,
      score,
      front: (
        <>
          <span class="played">
            <Minis faces={facesOf(played, names)} />
          </span>
          <span class="discarded">
            <Minis
              faces={facesOf(discarded, names).map((face) => ({ ...face, name: t.dance.dropped(face.name) }))}
            />
          </span>
          {accomplice && <span class="tag danger">{nameOf(Kind.ACCOMPLICE)}</span>}
          {board.inspectorHolder === seat && <span class="tag">{t.dance.holds(nameOf(Kind.INSPECTOR))}</span>}
          {board.inspectorOn === seat && (
            <span class="tag marked">{t.dance.watchedBy(nameOf(Kind.INSPECTOR))}</span>
          )}
        </>
      ),
    })),
    hand: [],
    // The server opens each round with the First Discoverer, so one play is no sign that people have moved on.
    result: board.lastRound && {
      title: t.dance.result(board.lastRound.round),
      isNews: plays <= 1,
      body: result,
    },
    ending: board.lastRound && headline(board.lastRound, names),
  };
}

function headline({ escaped, culprit, catcher, inspector }: RoundResult, { player }: Names) {
  return escaped
    ? t.dance.escaped(player(culprit))
    : t.dance.caught(player(catcher || inspector), player(culprit));
}

function Result({ result, names }: { result: RoundResult; names: Names }) {
  return (
    <>
      <p class="headline">{headline(result, names)}</p>
      <table>
        <thead>
          <tr>
            <th>{t.player}</th>
            <th>{t.cardsLeft}</th>
            <th>{t.dance.points}</th>
            <th>{t.dance.total}</th>
          </tr>
        </thead>
        <tbody>
          {result.points.map((points, index) => (
            <tr>
              <th scope="row">
                <bdi>{names.player(index + 1)}</bdi>{" "}
                {result.culprit === index + 1 && <span class="tag danger">{t.dance.culprit}</span>}{" "}
                {result.accomplices.includes(index + 1) && (
                  <span class="tag danger">{names.face(keyOf(Kind.ACCOMPLICE)).name}</span>
                )}
              </th>
              <td>
                <Minis faces={facesOf(result.hands[index]?.cards ?? [], names)} />
              </td>
              <td>{points ? `+${points}` : 0}</td>
              <td>{result.totals[index]}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
