import type { GameInfo, Player } from "facedown-client";
import { shortName, withShortNames } from "../table/short-name.js";
import { criminalDance } from "./criminal_dance/drawing.js";
import type { Drawing, Names } from "./drawing.js";
import { plugin } from "./plugin/drawing.js";
import { whiteRose } from "./white_rose/drawing.js";

const DRAWINGS = new Map<string, Drawing>([
  ["criminal_dance", criminalDance],
  ["white_rose", whiteRose],
]);

export const drawingOf = (game: GameInfo) => DRAWINGS.get(game.id) ?? plugin;

export function namesOf(game: GameInfo, players: Player[]): Names {
  const names = players.map(({ name }) => name);
  const short = names.map((name) => shortName(name, names));
  return {
    face: (key) => ({
      ...(game.glossary.find((entry) => entry.key === key) ?? { key, name: "?", description: "" }),
      art: drawingOf(game).art[key],
    }),
    player: (seat) => short[seat - 1] ?? "",
    shortenedIn: (text) => withShortNames(text, names),
  };
}
