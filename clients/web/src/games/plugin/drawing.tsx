import type { TableEvent } from "facedown-client";
import { t } from "../../words/index.js";
import type { Drawing } from "../drawing.js";
import { fieldsOf } from "./options.js";

const paragraphs = (lines: string[]) => lines.map((line) => <p>{line}</p>);
const startsRound = ({ kind }: TableEvent) => kind.case === "plugin" && kind.value.kind === "table.new_round";
const announced = (events: TableEvent[]) =>
  events.filter(({ kind, privateTo }) => kind.case === "plugin" && !privateTo.length);

/** Any game at all, from the view's text and the choices' labels. */
export const plugin: Drawing = {
  art: {},
  cover: [],
  rules: () => [],
  inPlay: () => true,
  options: ({ optionsSchema }) => (optionsSchema ? fieldsOf(optionsSchema) : []),
  roundPauseSeconds: 3,

  scene({ publicText, privateText, you }) {
    const learned = you?.learned ?? [];
    const newest = learned.filter(({ version }) => version === learned.at(-1)?.version);
    const secrets = (whispers: TableEvent[]) => [
      ...new Set([...privateText, ...whispers.map(({ text }) => text)]),
    ];
    return {
      status: publicText.length > 0 && (
        <div class="board-text" tabIndex={0}>
          {paragraphs(publicText)}
        </div>
      ),
      seats: [],
      reminders: secrets(newest),
      secrets: paragraphs(secrets(learned)),
    };
  },

  replayScene: () => ({ seats: [] }),
  startsRound,

  /** What a game announces in the same step as a new round is the result of the last. */
  moment(start, _view, events) {
    if (!startsRound(start)) return undefined;
    const result = announced(events).filter(
      ({ version, index }) => version === start.version && index < start.index,
    );
    return result.length
      ? { title: t.lastRound, body: paragraphs(result.map(({ text }) => text)) }
      : undefined;
  },

  gesture: ({ seat }) => ({ seats: seat ? [seat] : [] }),
  flights: () => [],
  bars: () => [],
};
