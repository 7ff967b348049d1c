import type { GameInfo, Player } from "facedown-client";
import { criminalDance } from "./criminal_dance/drawing.js";
import type { Drawing, Names } from "./drawing.js";
import { unknownGame } from "./plugin/drawing.js";
import { whiteRose } from "./white_rose/drawing.js";

const DRAWINGS: Record<string, Drawing> = { criminal_dance: criminalDance, white_rose: whiteRose };

export const drawingOf = (gameId: string) => DRAWINGS[gameId] ?? unknownGame;

export function namesOf(game: GameInfo, players: Player[]): Names {
  return {
    face: (key) => game.glossary.find((entry) => entry.key === key) ?? { key, name: "?", description: "" },
    player: (seat) => players[seat - 1]?.name ?? "",
  };
}
