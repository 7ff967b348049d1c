import type { TableEvent } from "facedown-client";
import { Card, Crystal } from "facedown-client/white-rose";
import type { Names } from "../drawing.js";

export const keyOf = (card: Card) => `CARD_${Card[card]}`;
export const faceOf = (card: Card, names: Names) => names.face(keyOf(card));
export const facesOf = (cards: Card[], names: Names) => cards.map((card) => faceOf(card, names));
export const crystalFace = (number: Crystal, names: Names) => ({
  ...names.face(`CRYSTAL_${Crystal[number]}`),
  number,
});
export const happening = ({ kind }: TableEvent) => (kind.case === "whiteRose" ? kind.value.kind : undefined);
