import { usePage } from "../page.js";
import { goHome } from "../route.js";
import { type Language, language, LANGUAGES, t } from "../words/index.js";

export function Masthead() {
  return (
    <header class="masthead">
      <HomeButton />
      <LanguageMenu />
    </header>
  );
}

export function HomeButton() {
  return (
    <button class="brand" aria-label={t.labelled("Facedown", t.home)} onClick={() => goHome()}>
      <img src="icon.svg" alt="" /> <span>Facedown</span>
    </button>
  );
}

export function LanguageMenu() {
  const { speak } = usePage();
  return (
    <select
      aria-label={t.language}
      value={language}
      onChange={(e) => speak(e.currentTarget.value as Language)}
    >
      {Object.entries(LANGUAGES).map(([tag, words]) => (
        <option value={tag} lang={tag}>
          {words.languageName}
        </option>
      ))}
    </select>
  );
}

export function Waiting() {
  return (
    <>
      <Masthead />
      <h1 class="waiting">{t.connecting}</h1>
    </>
  );
}
