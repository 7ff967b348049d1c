import { Client, FacedownError, type GameInfo, UnavailableError } from "facedown-client";
import { render } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Home } from "./screens/home.js";
import { Invitation } from "./screens/join.js";
import { HOME, PageContext, SERVER } from "./page.js";
import { Room } from "./screens/room.js";
import { currentPlace, type Place, setCurrentPlace } from "./storage.js";
import { type Language, language, LANGUAGES, setLanguage, t } from "./words/index.js";

function App() {
  const [spoken, setSpoken] = useState(language);
  const client = useMemo(() => new Client(SERVER, { language: spoken }), [spoken]);
  const [games, setGames] = useState<GameInfo[]>();
  const [place, setPlace] = useState(currentPlace);
  const [invitedTo, setInvitedTo] = useState(codeInAddress);
  const [problem, setProblem] = useState<unknown>();

  useEffect(() => {
    let wanted = true;
    // Nothing can be shown without the games, so wait for the server however long it is away.
    new Client(SERVER, { language: spoken, retryForMs: Infinity })
      .listGames()
      .then((listed) => wanted && setGames(listed), setProblem);
    return () => void (wanted = false);
  }, [spoken]);

  useEffect(() => addEventListener("hashchange", () => setInvitedTo(codeInAddress())), []);

  function go(next?: Place) {
    history.replaceState(null, "", HOME);
    setInvitedTo(undefined);
    setCurrentPlace(next);
    setPlace(next);
    scrollTo(0, 0);
  }

  async function attempt(work: () => Promise<unknown>) {
    setProblem(undefined);
    return work().then(
      () => true,
      (error) => (setProblem(error), false),
    );
  }

  function speak(next: Language) {
    setLanguage(next);
    setSpoken(next);
  }

  return (
    <>
      <header class="masthead">
        <button class="brand" aria-label={`Facedown: ${t.home}`} onClick={() => go()}>
          <img src="icon.svg" alt="" /> Facedown
        </button>
        <select
          aria-label={t.language}
          value={spoken}
          onChange={(e) => speak(e.currentTarget.value as Language)}
        >
          {Object.entries(LANGUAGES).map(([tag, words]) => (
            <option value={tag} lang={tag}>
              {words.languageName}
            </option>
          ))}
        </select>
      </header>
      {problem !== undefined && (
        <div class="problem" role="alert">
          <p>{explain(problem)}</p>
          <button onClick={() => setProblem(undefined)}>{t.close}</button>
        </div>
      )}
      <main>
        {games ? (
          <PageContext.Provider value={{ client, games, go, attempt, complain: setProblem }}>
            {invitedTo ? (
              <Invitation key={invitedTo} code={invitedTo} />
            ) : place ? (
              <Room key={place.tableId + place.token} place={place} />
            ) : (
              <Home />
            )}
          </PageContext.Provider>
        ) : (
          <h1 class="waiting">{t.connecting}</h1>
        )}
      </main>
    </>
  );
}

function codeInAddress(): string | undefined {
  return new URLSearchParams(location.hash.slice(1)).get("join") ?? undefined;
}

function explain(problem: unknown): string {
  if (problem instanceof UnavailableError) return t.unreachable;
  const translated = problem instanceof FacedownError && problem.reason && t.refusals[problem.reason];
  return translated || (problem instanceof Error ? problem.message : String(problem));
}

render(<App />, document.getElementById("app")!);
