/** How many Latin letters a seat on a phone shows, and a sentence. A Chinese character counts as two. */
const SEAT_WIDTH = 8;
const SENTENCE_WIDTH = 16;

const segmenter = new Intl.Segmenter();
const lettersOf = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);
const widthOf = (letters: string[]) => letters.reduce((sum, letter) => sum + (letter < "\u2e80" ? 1 : 2), 0);

/** A long name loses its end, or else the beginning that it shares with another: "A…Hamilton", "A…Humboldt". */
export function shortName(name: string, all: string[]): string {
  let letters = lettersOf(name);
  const sharedWith = (other: string[]) => [...letters, ""].findIndex((letter, at) => letter !== other[at]);
  const shared = Math.max(0, ...all.map((other) => (other === name ? 0 : sharedWith(lettersOf(other)))));

  if (widthOf(letters) > SEAT_WIDTH && widthOf(letters.slice(0, shared)) >= SEAT_WIDTH - 2) {
    const differs = Math.min(shared, letters.length - 1);
    const word = letters.lastIndexOf(" ", differs) + 1;
    letters = [letters[0]!, "…", ...letters.slice(word > 1 && differs - word < 3 ? word : differs)];
  }
  if (widthOf(letters) <= SENTENCE_WIDTH) return letters.join("");
  while (widthOf(letters) >= SENTENCE_WIDTH) letters.pop();
  return `${letters.join("").trimEnd()}…`;
}

/** The server's sentences spell names out. One that fits is left alone, as it may also be a card's name. */
export function withShortNames(text: string, all: string[]): string {
  return all
    .filter((name) => widthOf(lettersOf(name)) > SENTENCE_WIDTH)
    .sort((one, other) => other.length - one.length)
    .reduce((sentence, name) => sentence.split(name).join(shortName(name, all)), text);
}
