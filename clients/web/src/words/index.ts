// The page's own words. Cards, prompts, labels and events come from the server, in the same language.
import { keptLanguage } from "../storage.js";
import { en } from "./en.js";
import { zhHans } from "./zh-Hans.js";
import { zhHant } from "./zh-Hant.js";

export const LANGUAGES = { en, "zh-Hant": zhHant, "zh-Hans": zhHans };
export type Language = keyof typeof LANGUAGES;

export let language: Language;
/** The catalogue in use. */
export let t = en;

/** A game's own words, in the language in use. */
export const translated =
  <Words>(catalogues: Record<Language, Words>) =>
  () =>
    catalogues[language];

function use(next: Language) {
  language = document.documentElement.lang = next;
  t = LANGUAGES[next];
}

export function setLanguage(next: Language) {
  keptLanguage.set(next);
  use(next);
}

function nearest(tag: string): Language | undefined {
  if (/^en\b/i.test(tag)) return "en";
  if (/^zh-(hant|tw|hk|mo)\b/i.test(tag)) return "zh-Hant";
  return /^zh\b/i.test(tag) ? "zh-Hans" : undefined;
}

use([keptLanguage.get(), ...navigator.languages].map(nearest).find(Boolean) ?? "en");
