// A table's settings as the fields of a form. A field has the name and the value that it has in JSON.
import {
  fromJson,
  type GameInfo,
  type Settings,
  type SettingsInit,
  SettingsSchema,
  toJson,
} from "facedown-client";
import { drawingOf } from "../games/index.js";
import type { Field, Values } from "../ui/fields.js";
import { t } from "../words/index.js";

export const AWAY_AFTER = "60s";
/** Those that can change during a game. */
export const LIVE_SETTINGS = ["decisionTimeout", "botDelay", "awayAfter", "noSpectators"];

const OPTION = "option.";

export const tableSizes = ({ minPlayers, maxPlayers }: GameInfo): [number, string][] =>
  Array.from({ length: maxPlayers - minPlayers + 1 }, (_, i) => [minPlayers + i, `${minPlayers + i}`]);

export function tableFields(game: GameInfo, values: Values = {}): Field[] {
  /** A time that was set through the API joins those on offer. */
  function time(name: string, label: string, standard: string, offered: Record<string, string>): Field {
    const all = Object.entries({ [`${values[name] ?? standard}`]: "", ...offered });
    const seconds = (value: string) => parseFloat(value) || 0;
    all.sort(([a], [b]) => seconds(a) - seconds(b));
    const choices = all.map(([value, caption]): [string, string] => [
      value,
      caption || t.time(seconds(value)),
    ]);
    return { name, label, standard, type: "select", choices };
  }
  const times = (...seconds: number[]) => Object.fromEntries(seconds.map((s) => [`${s}s`, ""]));

  return [
    time("decisionTimeout", t.timeLimit, "", { "": t.noLimit, ...times(15, 30, 60, 120, 86_400) }),
    time("botDelay", t.botPace, "1s", { "3s": t.paceRelaxed, "1.500s": t.paceNormal, "0s": t.paceInstant }),
    time("awayAfter", t.awayAfter, AWAY_AFTER, times(15, 300, 3_600, 86_400)),
    time("botsAfter", t.botsAfter, "", { "": t.never, ...times(30, 120, 600) }),
    {
      name: "maxPlayers",
      label: t.seats,
      type: "select",
      choices: tableSizes(game),
      standard: game.maxPlayers,
    },
    {
      name: "admission",
      label: t.admission,
      type: "select",
      // Only an admin could open a closed table again.
      choices: Object.entries(t.admissions).filter(
        ([value]) => value !== "ADMISSION_CLOSED" || value === values.admission,
      ),
      standard: "ADMISSION_CODE",
    },
    { name: "startWhenFull", label: t.startWhenFull, type: "checkbox" },
    { name: "hints", label: t.allowHints, type: "checkbox" },
    { name: "noSpectators", label: t.noSpectators, type: "checkbox" },
  ];
}

export const optionFields = (game: GameInfo) =>
  drawingOf(game)
    .options(game)
    .map((field) => ({ ...field, name: OPTION + field.name }));

/** The field of Settings that holds this game's options. A game that is newer than the page has none. */
const optionsKey = ({ id, optionsSchema }: GameInfo) =>
  optionsSchema === undefined ? SettingsSchema.fields.find(({ name }) => name === id)?.jsonName : "plugin";

export function toValues(game: GameInfo, settings: Settings): Values {
  const json = toJson(SettingsSchema, settings) as Record<string, Values>;
  const options = Object.entries(json[optionsKey(game) ?? ""] ?? {});
  return Object.fromEntries([
    ...Object.entries(json),
    ...options.map(([name, value]) => [OPTION + name, value]),
  ]);
}

export function toSettings(game: GameInfo, values: Values): Settings {
  const given = (fields: Field[]) => fields.filter(({ name }) => values[name] !== undefined);
  const options = given(optionFields(game)).map(({ name }) => [name.slice(OPTION.length), values[name]]);
  const key = optionsKey(game);
  return fromJson(SettingsSchema, {
    ...Object.fromEntries(given(tableFields(game)).map(({ name }) => [name, values[name] || null])),
    ...(key && { [key]: Object.fromEntries(options) }),
    gameId: game.id,
    roundPause: values.botDelay === "0s" ? null : `${drawingOf(game).roundPauseSeconds}s`,
  });
}

/** Only what differs, since setting a time again would start it again. */
export function changesBetween(before: Values, after: Values, game: GameInfo): SettingsInit {
  const names = new Set<string>();
  for (const name of Object.keys({ ...before, ...after })) {
    if (before[name] === after[name]) continue;
    if (name === "gameId" || name === "botDelay") names.add("roundPause");
    if (name === "gameId" || name.startsWith(OPTION)) names.add("gameId").add("game");
    else names.add(name);
  }
  const settings = toSettings(game, after);
  return Object.fromEntries([...names].map((name) => [name, settings[name as keyof Settings]]));
}

/** Without the options and the size that belonged to the last game. */
export const forAnotherGame = (values: Values): Values =>
  Object.fromEntries(
    Object.entries(values).filter(([name]) => name !== "maxPlayers" && !name.startsWith(OPTION)),
  );
