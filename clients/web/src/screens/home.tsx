import { useState } from "preact/hooks";
import { JoinForm, NameField } from "./join.js";
import { NewTable } from "./new-table.js";
import { usePage } from "../page.js";
import { keptApiKey, keptName, recentPlaces } from "../storage.js";
import { t } from "../words/index.js";

export function Home() {
  const { games, go } = usePage();
  const [name, setName] = useState(keptName.get() ?? "");
  // Unset until the server has asked for one.
  const [apiKey, setApiKey] = useState(keptApiKey.get);
  const recent = recentPlaces();

  return (
    <div class="home">
      <h1>{t.tagline}</h1>
      <div class="row">
        <NameField name={name} onChange={setName} />
        {apiKey !== undefined && (
          <label>
            {t.apiKey}
            <input
              type="password"
              autocomplete="off"
              value={apiKey}
              onInput={(e) => setApiKey(e.currentTarget.value)}
            />
          </label>
        )}
      </div>
      <div class="shelf">
        {games.map((game) => (
          <NewTable
            key={game.id}
            game={game}
            name={name}
            apiKey={apiKey}
            askForKey={() => setApiKey(apiKey ?? "")}
          />
        ))}
      </div>
      <div class="shelf">
        <section class="panel">
          <h2>{t.haveCode}</h2>
          <JoinForm name={name} />
        </section>
        {recent.length > 0 && (
          <section class="panel">
            <h2>{t.yourTables}</h2>
            <div class="row">
              {recent.map((place) => (
                <button onClick={() => go(place)}>
                  {games.find(({ id }) => id === place.gameId)?.name} ·{" "}
                  <bdi>{place.playerName || t.watching}</bdi>
                </button>
              ))}
            </div>
          </section>
        )}
      </div>
      <footer class="muted">
        <a href="docs">{t.apiDocs}</a> · <a href="licenses.txt">{t.licenses}</a>
      </footer>
    </div>
  );
}
