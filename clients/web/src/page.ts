import { Client, type ClientOptions, create, type GameInfo, GameInfoSchema } from "facedown-client";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Language, language } from "./words/index.js";

export const HOME = location.origin + location.pathname;
/** The page is served by the server that it plays on. */
const SERVER = new URL(".", HOME).href;

export const connect = (options?: ClientOptions) =>
  new Client(SERVER, { language, transport: "auto", ...options });

const impatient = connect({ retryForMs: 0 });
/** It repeats no call, so that one table which cannot be shown does not hold up a list of them. */
export const impatientClient = () => impatient.withLanguage(language);

/** What every screen can reach. */
interface Page {
  client: Client;
  games: GameInfo[];
  speak(language: Language): void;
  offline: boolean;
  setConnected(connected: boolean): void;
}

export const PageContext = createContext<Page | undefined>(undefined);
export const usePage = () => useContext(PageContext)!;

/** A game that the server has added since the page loaded goes by its id. */
export const gameWithId = (games: GameInfo[], id = "") =>
  games.find((game) => game.id === id) ?? create(GameInfoSchema, { id, name: id });
