// What the browser remembers. A tab's own place is in sessionStorage, so that two tabs can be two
// players; recent places are in localStorage too, so that a closed tab is not a lost seat.

export interface Place {
  tableId: string;
  token: string;
}

export interface RecentPlace extends Place {
  gameId: string;
  playerName: string;
}

const RECENT_PLACES = 4;

function kept<Value>(area: "localStorage" | "sessionStorage", name: string) {
  const key = `facedown.${name}`;
  // A browser may refuse storage altogether; the page then works until it is reloaded.
  return {
    get(): Value | undefined {
      try {
        return JSON.parse(window[area].getItem(key) ?? "null") ?? undefined;
      } catch {
        return undefined;
      }
    },
    set(value: Value | undefined) {
      try {
        window[area].setItem(key, JSON.stringify(value ?? null));
      } catch {}
    },
  };
}

export const keptName = kept<string>("localStorage", "name");
export const keptLanguage = kept<string>("localStorage", "language");
export const keptApiKey = kept<string>("sessionStorage", "apiKey");
export const { get: currentPlace, set: setCurrentPlace } = kept<Place>("sessionStorage", "place");

const recent = kept<RecentPlace[]>("localStorage", "places");

export const recentPlaces = () => recent.get() ?? [];

/** A rematch keeps the token, and so takes the old table's place in the list. */
export function rememberPlace(place: RecentPlace) {
  recent.set([place, ...recentPlaces().filter(({ token }) => token !== place.token)].slice(0, RECENT_PLACES));
}

export function forgetPlace(place: Place) {
  recent.set(recentPlaces().filter(({ token }) => token !== place.token));
}

/** A participant's token is left out of JSON, so it has to be asked for. */
export const placeOf = ({ tableId, token }: Place): Place => ({ tableId, token });
