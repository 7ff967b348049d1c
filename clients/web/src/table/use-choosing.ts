import type { Choice } from "facedown-client";
import { useState } from "preact/hooks";
import type { Drawing } from "../games/drawing.js";
import { usePage } from "../page.js";
import { useRoom } from "./room-context.js";

interface Progress {
  decisionId?: string;
  /** The card touched, and its place in the hand: a hand can hold two of a kind. */
  card?: string;
  handIndex?: number;
  seats: number[];
  sent?: boolean;
  /** The place of a card that was taken up and put back. */
  putBack?: number;
}

export type Choosing = ReturnType<typeof useChoosing>;

/** Narrows the decision's choices by the card and the seats touched so far, until one is left. */
export function useChoosing(drawing: Drawing) {
  const { attempt } = usePage();
  const { you, participant } = useRoom();
  const { decision } = you;
  const untouched: Progress = { decisionId: decision?.id, seats: [] };
  const [kept, setProgress] = useState(untouched);
  const progress = kept.decisionId === decision?.id ? kept : untouched;

  const offered = progress.sent ? [] : (decision?.choices ?? []);
  const all = offered.map((choice) => ({ choice, ...drawing.gesture(choice) }));
  const left = all.filter(
    ({ card, seats }) => card === progress.card && progress.seats.every((s) => seats.includes(s)),
  );
  const completedBy = (seat: number) =>
    left.find(({ seats }) => seats.length === progress.seats.length + 1 && seats.includes(seat))?.choice;

  async function send(choice: Choice) {
    setProgress({ ...untouched, sent: true });
    const accepted = await attempt(() => participant.act(decision!, choice));
    if (!accepted) setProgress((now) => (now.decisionId === decision?.id ? untouched : now));
  }

  return {
    handIndex: progress.handIndex,
    putBack: progress.putBack,
    chosenSeats: progress.seats,
    playableCards: new Set(all.flatMap(({ card }) => card ?? [])),
    openSeats: new Set(left.flatMap(({ seats }) => seats)),
    /** Choices that take no seat: the card touched, and those that take no card either. */
    buttons: all.filter(({ card, seats }) => !seats.length && (!card || card === progress.card)),
    send,
    cancel: () => progress.sent || setProgress({ ...untouched, putBack: progress.handIndex }),
    labelOf: (seat: number) => (progress.seats.includes(seat) ? undefined : completedBy(seat)?.label),

    touchCard(card: string, handIndex: number) {
      setProgress(handIndex === progress.handIndex ? untouched : { ...untouched, card, handIndex });
    },

    touchSeat(seat: number) {
      const { seats } = progress;
      const choice = completedBy(seat);
      if (seats.includes(seat)) setProgress({ ...progress, seats: seats.filter((other) => other !== seat) });
      else if (choice) send(choice);
      else setProgress({ ...progress, seats: [...seats, seat] });
    },
  };
}
