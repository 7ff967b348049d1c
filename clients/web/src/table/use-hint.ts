import type { Hint } from "facedown-client";
import { useEffect, useState } from "preact/hooks";
import { useRoom } from "./room-context.js";

/** While the next hint is on its way, the last one's bars stay, but not its suggestion. */
export function useHint(wanted: boolean) {
  const { participant, table } = useRoom();
  const [got, setGot] = useState<{ hint: Hint; version: number }>();
  useEffect(() => {
    let current = wanted;
    if (wanted) {
      participant.getHint().then(
        (hint) => current && setGot({ hint, version: table.version }),
        () => current && setGot(undefined),
      );
    }
    return () => void (current = false);
  }, [wanted, participant, table.version]);
  if (!wanted || !got) return undefined;
  return got.version === table.version ? got.hint : { ...got.hint, suggestion: undefined };
}
