import { BotLevel, Client, FacedownError, fromJson, type GameInfo, SettingsSchema } from "facedown-client";
import { Card } from "../ui/cards.js";
import { Check, Select } from "../ui/controls.js";
import { drawingOf, namesOf } from "../games/index.js";
import { SERVER, usePage, useSingleAttempt } from "../page.js";
import { RulesButton } from "../table/rules.js";
import { keptApiKey, placeOf } from "../storage.js";
import { t } from "../words/index.js";

interface Props {
  game: GameInfo;
  name: string;
  apiKey?: string;
  askForKey(): void;
}

/** A game's box on the home screen: its options, and two ways to start. */
export function NewTable({ game, name, apiKey, askForKey }: Props) {
  const { go } = usePage();
  const [once, busy] = useSingleAttempt();
  const drawing = drawingOf(game.id);
  const { face } = namesOf(game, []);
  // Any game can be joined, but hosting one takes its field in Settings.
  const canHost = SettingsSchema.fields.some((field) => field.name === game.id);
  const sizes = Array.from({ length: game.maxPlayers - game.minPlayers + 1 }, (_, i) => game.minPlayers + i);

  async function open(form: FormData, againstBots: boolean) {
    const settings = readSettings(form, game.id, drawing.roundPauseSeconds);
    const playerName = form.has("sharedScreen") ? "" : name.trim() || t.guest;
    const participant = await new Client(SERVER, { apiKey })
      .createTable({ settings, playerName })
      .catch((error) => {
        if (!(error instanceof FacedownError && error.reason === "BAD_TOKEN")) throw error;
        askForKey();
        throw new Error(t.apiKeyNeeded);
      });
    keptApiKey.set(apiKey);
    if (againstBots) {
      for (let seated = playerName ? 1 : 0; seated < Number(form.get("players")); seated++) {
        await participant.addBot({ level: Number(form.get("level")) });
      }
      await participant.startGame();
    }
    go(placeOf(participant));
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    once(() => open(form, event.submitter?.getAttribute("name") === "bots"));
  }

  return (
    <section class="panel box" data-game={game.id} aria-label={game.name}>
      <div class="cover" aria-hidden="true">
        {drawing.cover.map((key) => (
          <Card face={face(key)} />
        ))}
      </div>
      <h2>{game.name}</h2>
      <div class="row spread">
        <p class="muted">{t.playerRange(game.minPlayers, game.maxPlayers)}</p>
        <RulesButton game={game} />
      </div>
      <p class="blurb">{game.description}</p>
      {canHost && (
        <form onSubmit={submit} aria-busy={busy}>
          <div class="row">
            <button name="bots" class="primary">
              {t.playBots}
            </button>
            <button>{t.hostFriends}</button>
          </div>
          <details>
            <summary>{t.options}</summary>
            <div class="options">
              <Select
                label={t.tableSize}
                name="players"
                initial={5}
                choices={sizes.map((n) => [n, `${n}`])}
              />
              <Select
                label={t.botLevel}
                name="level"
                choices={[
                  [BotLevel.DEDUCTIVE, t.botDeductive],
                  [BotLevel.RANDOM, t.botRandom],
                ]}
              />
              <Select
                label={t.botPace}
                name="botDelay"
                initial={1.5}
                choices={[
                  [3, t.paceRelaxed],
                  [1.5, t.paceNormal],
                  [0, t.paceInstant],
                ]}
              />
              <Select
                label={t.timeLimit}
                name="timeout"
                choices={[0, 15, 30, 60, 120].map((s) => [s, s ? t.seconds(s) : t.none])}
              />
              <drawing.Options />
              <Check label={t.allowHints} name="hints" initial />
              <Check label={t.allowSpectators} name="spectators" initial />
              <Check label={t.sharedScreen} name="sharedScreen" />
            </div>
          </details>
        </form>
      )}
    </section>
  );
}

/** A field named "game.x" is the field x of the game's own options. */
function readSettings(form: FormData, gameId: string, roundPauseSeconds: number) {
  const options = [...form]
    .filter(([name, value]) => name.startsWith("game.") && value)
    .map(([name, value]) => [name.slice("game.".length), value === "on" ? true : value]);
  const timeout = Number(form.get("timeout"));
  const botDelay = Number(form.get("botDelay"));
  return fromJson(SettingsSchema, {
    [gameId]: Object.fromEntries(options),
    decisionTimeout: timeout ? `${timeout}s` : null,
    botDelay: `${botDelay}s`,
    roundPause: `${botDelay && roundPauseSeconds}s`,
    hints: form.has("hints"),
    noSpectators: !form.has("spectators"),
  });
}
