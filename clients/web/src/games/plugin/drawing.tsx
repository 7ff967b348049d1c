import type { Drawing } from "../drawing.js";

const paragraphs = (lines: string[]) => lines.map((line) => <p>{line}</p>);

/** Any game at all, from the view's text and a button for each choice. */
export const unknownGame: Drawing = {
  cover: [],
  rules: () => [],
  Options: () => null,
  roundPauseSeconds: 3,
  scene: (view) => ({
    status: <div class="panel board-text">{paragraphs(view.publicText)}</div>,
    seats: [],
    hand: [],
    secrets: paragraphs(view.privateText),
  }),
  replayScene: () => ({ seats: [], hand: [] }),
  gesture: () => ({ seats: [] }),
  flights: () => [],
  bars: () => [],
};
