import { create, type TableEvent } from "facedown-client";
import { type Board, BoardSchema, Card, SecretsSchema, Stance } from "facedown-client/white-rose";
import { takeFrom } from "../hands.js";

/** The board and every seat's secrets after the first events of a replay. */
export function retell(finished: Board, events: TableEvent[]) {
  const { sacrificeTarget, killTarget, roles } = finished;
  const seats = finished.seats.map(({ seat }) => ({ seat }));
  const board = create(BoardSchema, { sacrificeTarget, killTarget, roles, seats });
  const secrets = seats.map(() => create(SecretsSchema));

  for (const { kind: game, privateTo } of events) {
    if (game.case !== "whiteRose") continue;
    const { kind } = game.value;
    const told = secrets[(privateTo[0] ?? 0) - 1]!;
    switch (kind.case) {
      case "dealt":
        told.role = kind.value.role;
        told.crystal = kind.value.crystal;
        told.hand = [...kind.value.hand];
        break;
      case "coinPassed":
        board.coinSeat = kind.value.receiver;
        break;
      case "crystalCast":
        board.round++;
        board.crystal = board.seats[kind.value.seat - 1]!.usedCrystal = kind.value.crystal;
        secrets[kind.value.seat - 1]!.crystal = undefined;
        break;
      case "targeted":
        board.targets = kind.value.seats;
        break;
      case "swapped":
        board.targets = [kind.value.seat];
        break;
      case "ghostGiven":
        secrets[kind.value - 1]!.hand.push(Card.GHOST);
        break;
      case "decided":
        board.seats[kind.value.seat - 1]!.stance = kind.value.stance;
        break;
      case "laid":
        takeFrom(told.hand, kind.value);
        if (told.faceDown) told.hand.push(told.faceDown);
        told.faceDown = kind.value;
        break;
      case "revealed":
        board.lastReveal = kind.value;
        board.altar.push(...kind.value.sacrificed);
        board.dead.push(...kind.value.killed);
        board.spentBlades.push(...kind.value.spent);
        board.crystal = undefined;
        board.targets = [];
        for (const state of board.seats) state.stance = Stance.UNDECIDED;
        for (const own of secrets) own.faceDown = undefined;
    }
  }
  for (const { hand } of secrets) hand.sort((a, b) => a - b);
  return { board, secrets };
}
