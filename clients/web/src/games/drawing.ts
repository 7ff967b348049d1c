import type { Choice, Hint, TableEvent, View } from "facedown-client";
import type { ComponentChildren } from "preact";
import type { Face } from "../ui/cards.js";

/** How one game looks. It holds no rule: what is legal comes from the server's choices alone. */
export interface Drawing {
  /** The glossary keys of the cards on its box. */
  cover: string[];
  rules(): string[];
  /** Form fields, each named "game." and a field of the game's options. */
  Options(): ComponentChildren;
  /** Time for people to take in a round's result before the bots go on. */
  roundPauseSeconds: number;
  scene(view: View, events: TableEvent[], names: Names): Scene;
  /** The table with every hand open, after these first events of a finished game. */
  replayScene(finished: View, events: TableEvent[], names: Names): Scene;
  gesture(choice: Choice): Gesture;
  flights(event: TableEvent): Flight[];
  bars(hint: Hint): Bars[];
}

export interface Scene {
  /** Above the table. */
  status?: ComponentChildren;
  centre?: ComponentChildren;
  /** In seat order. */
  seats: SeatScene[];
  hand: Face[];
  secrets?: ComponentChildren;
  /** The last round's result. It lies over the table while it is news. */
  result?: { title: string; isNews: boolean; body: ComponentChildren };
  /** How the game ended. */
  ending?: string;
}

export interface SeatScene {
  /** A count, if the cards are hidden. */
  hand: number | Face[];
  score?: number;
  /** What lies in front of the player. */
  front: ComponentChildren;
}

/** What a player touches to make a choice: a card, then seats. With neither, it is a button. */
export interface Gesture {
  card?: string;
  seats: number[];
}

/** Something that crosses the table between two seats, where 0 is the centre. */
export interface Flight {
  from: number;
  to: number;
  /** A glossary key, "back" or "coin". */
  what: string;
}

export interface Bars {
  label: string;
  /** Stands for the label where there is no room. */
  art: string;
  /** In seat order, from 0 to 1. */
  chances: number[];
}

export interface Names {
  face(key: string): Face;
  player(seat: number): string;
}
