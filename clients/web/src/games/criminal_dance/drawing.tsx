import type { TableEvent } from "facedown-client";
import { type Board, Ending, Card as Kind, type RoundResult, Specials } from "facedown-client/criminal-dance";
import { Backs, Card, CardNames, Minis } from "../../ui/cards.js";
import type { Drawing, Names, Scene } from "../drawing.js";
import { art } from "./art.js";
import { retell } from "./replay.js";
import { words } from "./words.js";

const keyOf = (card: Kind) => `CARD_${Kind[card]}`;
const facesOf = (cards: Kind[], names: Names) => cards.map((card) => names.face(keyOf(card)));
const nameOf = (card: Kind, names: Names) => names.face(keyOf(card)).name;
const happening = ({ kind }: TableEvent) => (kind.case === "criminalDance" ? kind.value.kind : undefined);

export const criminalDance: Drawing = {
  art,
  cover: ["CARD_DETECTIVE", "CARD_CULPRIT", "CARD_DOG"],
  roundPauseSeconds: 7,

  inPlay(key, { table }) {
    const options = table?.settings?.game;
    const specials = options?.case === "criminalDance" ? options.value.specials : undefined;
    if (specials === Specials.REPLACE) return key !== "CARD_DOG";
    return specials === Specials.ADD || !["CARD_BOY", "CARD_INSPECTOR"].includes(key);
  },

  options: () => [
    { name: "targetScore", label: words().targetScore, type: "number", bounds: { min: 1, max: 50 } },
    {
      name: "specials",
      label: words().specials,
      type: "select",
      choices: Object.entries(words().specialsChoices),
    },
    { name: "filler", label: words().filler, type: "select", choices: Object.entries(words().fillerChoices) },
  ],

  scene({ game, you }, events, names) {
    if (game.case !== "criminalDance" || !game.value.board || !you) return { seats: [] };
    const { board, secrets } = game.value;
    const hands = board.turnSeat ? undefined : board.lastRound?.hands.map(({ cards }) => cards);
    const picked = secrets?.picked ? secrets.hand.indexOf(secrets.picked) : -1;
    const newest = (...kinds: string[]) =>
      you.learned.findLast((event) => kinds.includes(happening(event)?.case ?? ""))?.text ?? [];
    return {
      ...draw(board, events, names, hands),
      hand: facesOf(secrets?.hand ?? [], names).map((face, index) =>
        index === picked ? { ...face, note: words().picked } : face,
      ),
      reminders: [newest("culpritSeen", "handSeen"), newest("handChanged")].flat(),
      secrets: you.learned.map((event) => {
        const kind = happening(event);
        return (
          <p>
            {event.text} {kind?.case === "handSeen" && <Minis faces={facesOf(kind.value.cards, names)} />}
          </p>
        );
      }),
    };
  },

  replayScene({ game }, events, names) {
    if (game.case !== "criminalDance" || !game.value.board) return { seats: [] };
    const { board, hands } = retell(game.value.board, events);
    return draw(board, events, names, hands);
  },

  startsRound: (event) => happening(event)?.case === "roundStarted",

  moment(event, _view, _events, names) {
    const kind = happening(event);
    if (kind?.case !== "roundEnded") return undefined;
    return { title: words().result(kind.value.round), body: <Result result={kind.value} names={names} /> };
  },

  gesture({ action }) {
    const kind = action?.game.case === "criminalDance" ? action.game.value.kind : undefined;
    if (!kind?.case) return { seats: [] };
    if (kind.case !== "play") return { card: keyOf(kind.value), seats: [] };
    return { card: keyOf(kind.value.card), seats: kind.value.target ? [kind.value.target] : [] };
  },

  flights(event, names) {
    const kind = happening(event);
    if (kind?.case === "played" || kind?.case === "discarded") {
      return [{ from: kind.value.seat, to: 0, what: <Minis faces={facesOf([kind.value.card], names)} /> }];
    }
    if (kind?.case !== "cardsMoved") return [];
    const { cause, transfers } = kind.value;
    return transfers.map(({ giver, receiver }) => ({
      from: giver,
      to: receiver,
      what: cause === Kind.DOG ? <Minis faces={facesOf([cause], names)} /> : <Backs count={1} />,
    }));
  },

  bars: ({ game }) =>
    game.case === "criminalDance"
      ? [{ label: words().culprit, art: art.CARD_CULPRIT, chances: game.value.culprit }]
      : [],
};

function draw(board: Board, events: TableEvent[], names: Names, openHands?: Kind[][]): Scene {
  const w = words();
  const last = events.map(happening).findLast((kind) => kind?.case === "played")?.value;
  const plays = board.seats.flatMap(({ played }) => played).length;
  return {
    status: <p>{w.status(board.round, board.targetScore)}</p>,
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
              faces={facesOf(discarded, names).map((face) => ({ ...face, name: w.dropped(face.name) }))}
            />
          </span>
          {accomplice && <span class="tag danger">{nameOf(Kind.ACCOMPLICE, names)}</span>}
          {board.inspectorHolder === seat && (
            <span class="tag">{w.holds(nameOf(Kind.INSPECTOR, names))}</span>
          )}
          {board.inspectorOn === seat && (
            <span class="tag marked">{w.watchedBy(nameOf(Kind.INSPECTOR, names))}</span>
          )}
        </>
      ),
    })),
    ending: board.lastRound && headline(board.lastRound, names),
  };
}

function headline({ escaped, ending, culprit, catcher, inspector }: RoundResult, names: Names) {
  if (escaped) return words().escaped(names.player(culprit));
  const card = !catcher ? Kind.INSPECTOR : ending === Ending.DOG ? Kind.DOG : Kind.DETECTIVE;
  return words().caught(names.player(catcher || inspector), nameOf(card, names), names.player(culprit));
}

function Result({ result, names }: { result: RoundResult; names: Names }) {
  const w = words();
  const { inspector, culprit, accomplices, hands, totals } = result;
  return (
    <div class="round-result">
      <p class="headline">{headline(result, names)}</p>
      {inspector > 0 && <p>{w.inspected(names.player(inspector), result.points[inspector - 1] ?? 0)}</p>}
      <table>
        <thead>
          <tr>
            <th>{w.player}</th>
            <th>{w.cardsLeft}</th>
            <th>{w.points}</th>
            <th>{w.total}</th>
          </tr>
        </thead>
        <tbody>
          {result.points.map((points, index) => (
            <tr>
              <th scope="row">
                <bdi>{names.player(index + 1)}</bdi>{" "}
                {culprit === index + 1 && <span class="tag danger">{w.culprit}</span>}{" "}
                {accomplices.includes(index + 1) && (
                  <span class="tag danger">{nameOf(Kind.ACCOMPLICE, names)}</span>
                )}
              </th>
              <td>
                <CardNames faces={facesOf(hands[index]?.cards ?? [], names)} />
              </td>
              <td>{points ? `+${points}` : 0}</td>
              <td>{totals[index]}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
