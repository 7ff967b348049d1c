/** Takes one card of that kind out of a hand. */
export function takeFrom<Kind>(hand: Kind[] | undefined, card: Kind | undefined) {
  if (card !== undefined && hand?.includes(card)) hand.splice(hand.indexOf(card), 1);
}
