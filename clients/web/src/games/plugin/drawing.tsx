import type { TableEvent } from "facedown-client";
import { t } from "../../words/index.js";
import type { Drawing } from "../drawing.js";
import { fieldsOf } from "./options.js";

const paragraphs = (lines: string[]) => lines.map((line) => <p>{line}</p>);
const startsRound = ({ kind }: TableEvent) => kind.case === "plugin" && kind.value.kind === "table.new_round";
const announced = (events: TableEvent[]) =>
  events.filter(({ kind, privateTo }) => kind.case === "plugin" && !privateTo.length);

/** Letters in a name that is sure to fit on a phone's line. */
const LONGEST_UNBROKEN = 20;

/** Marks each name, with its number as in "Bot 1: 5", so that no line breaks inside it. */
function withWholeNames(line: string, names: string[]) {
  const patterns = names
    .filter((name) => name.length <= LONGEST_UNBROKEN)
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (!patterns.length) return line;
  const parts = line.split(new RegExp(`((?:${patterns.join("|")})(?:[:：] ?-?\\d{1,6})?)`));
  return parts.map((part, place) => (place % 2 ? <span>{part}</span> : part));
}

/** Any game at all, from the view's text and the choices' labels. */
export const plugin: Drawing = {
  art: {},
  cover: [],
  rules: () => [],
  inPlay: () => true,
  options: ({ optionsSchema }) => (optionsSchema ? fieldsOf(optionsSchema) : []),
  roundPauseSeconds: 3,

  scene({ publicText, privateText, table, you }) {
    const names = table?.players.map(({ name }) => name) ?? [];
    const learned = you?.learned ?? [];
    const newest = learned.filter(({ version }) => version === learned.at(-1)?.version);
    const secrets = (whispers: TableEvent[]) => [
      ...new Set([...privateText, ...whispers.map(({ text }) => text)]),
    ];
    return {
      status: publicText.length > 0 && (
        <div class="board-text" tabIndex={0}>
          {publicText.map((line) => (
            <p>{withWholeNames(line, names)}</p>
          ))}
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
