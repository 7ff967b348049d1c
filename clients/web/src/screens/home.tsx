import { usePage } from "../page.js";
import { keptApiKey, useKept } from "../storage.js";
import { Masthead } from "../ui/masthead.js";
import { t } from "../words/index.js";
import { JoinForm, NameField } from "./join.js";
import { NewTable } from "./new-table.js";
import { OpenTables, YourTables } from "./table-lists.js";

export function Home() {
  const { games } = usePage();
  const [apiKey, setApiKey] = useKept(keptApiKey);
  return (
    <div class="home">
      <Masthead />
      <h1>{t.tagline}</h1>
      <YourTables />
      <div class="row">
        <NameField />
        {apiKey !== null && (
          <label>
            {t.apiKey}
            <input
              type="password"
              name="apiKey"
              autocomplete="off"
              value={apiKey}
              onInput={(e) => setApiKey(e.currentTarget.value)}
            />
          </label>
        )}
      </div>
      <div class="shelf">
        {games.map((game) => (
          <NewTable key={game.id} game={game} apiKey={apiKey} askForKey={() => setApiKey(apiKey ?? "")} />
        ))}
      </div>
      <div class="shelf">
        <section class="panel">
          <h2>{t.haveCode}</h2>
          <JoinForm />
        </section>
        <OpenTables />
      </div>
      <footer class="muted">
        <a href="docs">{t.apiDocs}</a> · <a href="licenses.txt">{t.licenses}</a>
      </footer>
    </div>
  );
}
