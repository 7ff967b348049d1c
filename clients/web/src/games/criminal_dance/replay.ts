import { create, type TableEvent } from "facedown-client";
import { type Board, BoardSchema, Card } from "facedown-client/criminal-dance";
import { takeFrom } from "../hands.js";

/** The board and the hands after the first events of a replay. */
export function retell(finished: Board, events: TableEvent[]) {
  const newRound = (round: number, scores: number[]) =>
    create(BoardSchema, {
      round,
      targetScore: finished.targetScore,
      seats: finished.seats.map(({ seat }) => ({ seat, score: scores[seat - 1] })),
    });
  let board = newRound(1, []);
  let hands: Card[][] = [];

  for (const { kind: game, privateTo } of events) {
    if (game.case !== "criminalDance") continue;
    const { kind } = game.value;
    const told = (privateTo[0] ?? 0) - 1;
    switch (kind.case) {
      case "roundStarted":
        board = newRound(
          kind.value.round,
          board.seats.map(({ score }) => score),
        );
        hands = [];
        break;
      case "dealt":
        hands[told] = [...kind.value.cards];
        break;
      case "played": {
        const { seat, card, target } = kind.value;
        takeFrom(hands[seat - 1], card);
        board.seats[seat - 1]!.played.push(card);
        if (card === Card.ACCOMPLICE) board.seats[seat - 1]!.accomplice = true;
        if (card === Card.INSPECTOR) board.inspectorOn = target;
        break;
      }
      case "discarded":
        takeFrom(hands[kind.value.seat - 1], kind.value.card);
        board.seats[kind.value.seat - 1]!.discarded.push(kind.value.card);
        break;
      case "handChanged":
        takeFrom(hands[told], kind.value.gave);
        if (kind.value.got) hands[told]?.push(kind.value.got);
        hands[told]?.sort((a, b) => a - b);
        break;
      case "roundEnded":
        for (const state of board.seats) state.score = kind.value.totals[state.seat - 1]!;
    }
  }
  return { board, hands };
}
