import type { Choice, GameInfo, Hint, TableEvent, View } from "facedown-client";
import type { ComponentChildren } from "preact";
import type { Face } from "../ui/cards.js";
import type { Field } from "../ui/fields.js";

/** How one game looks. It holds no rule: what is legal comes from the server's choices alone. */
export interface Drawing {
  /**
   * It draws `View.scene`, and knows nothing of the game. So a seat that is touched first shows what that
   * would answer, and a replay fetches the view at each step.
   */
  fromScene?: boolean;
  /** The cards' pictures, by glossary key. */
  art: Record<string, string>;
  /** The glossary keys of the cards on its box. */
  cover: string[];
  /** Whether this entry of the glossary is used at this table. */
  inPlay(key: string, view: View): boolean;
  /** Each is named as in the JSON of the game's options. */
  options(game: GameInfo): Field[];
  /** Time for people to take in a round's result before the bots go on. */
  roundPauseSeconds: number;
  scene(view: View, events: TableEvent[], names: Names): Scene;
  /** The table with every hand open, after these first events. The view is the last, unless `fromScene`. */
  replayScene(view: View, events: TableEvent[], names: Names): Scene;
  startsRound(event: TableEvent): boolean;
  moment(event: TableEvent, view: View, events: TableEvent[], names: Names): Moment | undefined;
  gesture(choice: Choice): Gesture;
  flights(event: TableEvent, names: Names): Flight[];
  bars(hint: Hint): Bars[];
}

export interface Scene {
  /** Above the table. */
  status?: ComponentChildren;
  centre?: ComponentChildren;
  /** The centre needs the table's whole width, so the others sit along the top. */
  wide?: boolean;
  /** Below the centre, in place of the last event. */
  caption?: ComponentChildren;
  /** In seat order. */
  seats: SeatScene[];
  hand?: HandCard[];
  /** What the viewer holds, if it is no hand of the glossary's cards. */
  held?: ComponentChildren;
  /** The few secrets that stay beside the question. */
  reminders?: string[];
  /** All of them, for the side panel. */
  secrets?: ComponentChildren;
  /** The table in words, for the side panel. */
  board?: ComponentChildren;
  /** How the game ended. */
  ending?: string;
}

export interface SeatScene {
  /** A count, if the cards are hidden. */
  hand?: number | Face[];
  /** They are out of the game. */
  out?: boolean;
  score?: number;
  /** What lies in front of the player. */
  front: ComponentChildren;
}

export interface HandCard extends Face {
  /** A word across it, such as "Handing over". */
  note?: string;
  /** It is shown beside the hand, and is no longer in it. */
  laid?: boolean;
}

/** An event that lies over the table until the viewer dismisses it. */
export interface Moment {
  title: string;
  body: ComponentChildren;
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
  what: ComponentChildren;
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
  /** Short enough for a seat, and unlike the others. */
  player(seat: number): string;
  /** The text, with each long name in it as `player` gives it. */
  shortenedIn(text: string): string;
}
