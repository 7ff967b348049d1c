import type { Client, GameInfo } from "facedown-client";
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Place } from "./storage.js";

export const HOME = location.origin + location.pathname;
/** The page is served by the server that it plays on. */
export const SERVER = new URL(".", HOME).href;

/** What every screen can reach. */
interface Page {
  client: Client;
  games: GameInfo[];
  /** Goes to a table, or home. */
  go(place?: Place): void;
  /** Makes some calls, shows the error if one fails, and tells whether all went well. */
  attempt(work: () => Promise<unknown>): Promise<boolean>;
  /** Shows an error or a sentence. */
  complain(problem: unknown): void;
}

export const PageContext = createContext<Page | undefined>(undefined);
export const usePage = () => useContext(PageContext)!;

/** `attempt` for a control that a double click must not work twice. */
export function useSingleAttempt() {
  const { attempt } = usePage();
  const [busy, setBusy] = useState(false);
  async function once(work: () => Promise<unknown>) {
    if (busy) return;
    setBusy(true);
    await attempt(work);
    setBusy(false);
  }
  return [once, busy] as const;
}
