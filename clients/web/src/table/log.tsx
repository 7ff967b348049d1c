import type { TableEvent } from "facedown-client";
import { useState } from "preact/hooks";
import { SecretTag } from "../ui/cards.js";
import { useSingleAttempt } from "../page.js";
import { useRoom } from "./room-context.js";
import { t } from "../words/index.js";

const SHOWN_LINES = 200;

export const eventId = ({ version, index }: TableEvent) => `${version}.${index}`;

/** What has happened and been said. A screen reader announces each new line. */
export function Log() {
  const { events, you, participant } = useRoom();
  const [once] = useSingleAttempt();
  const [draft, setDraft] = useState("");

  function say(event: Event) {
    event.preventDefault();
    if (!draft.trim()) return;
    once(async () => {
      await participant.say(draft);
      // Keep whatever was typed in the meantime.
      setDraft((typed) => (typed.startsWith(draft) ? typed.slice(draft.length) : typed));
    });
  }

  return (
    <section class="panel log">
      <h2>{t.log}</h2>
      <div role="log" aria-label={t.log} tabIndex={0}>
        <div>
          {events.slice(-SHOWN_LINES).map((event) => (
            <Line key={eventId(event)} event={event} />
          ))}
        </div>
      </div>
      {(you.seat > 0 || you.host) && (
        <form class="row" onSubmit={say}>
          <input
            aria-label={t.message}
            placeholder={t.message}
            maxLength={500}
            autocomplete="off"
            value={draft}
            onInput={(e) => setDraft(e.currentTarget.value)}
          />
          <button>{t.send}</button>
        </form>
      )}
    </section>
  );
}

export function Line({ event: { kind, text, privateTo } }: { event: TableEvent }) {
  if (kind.case !== "said") return <p>{privateTo.length ? <SecretTag text={text} /> : text}</p>;
  return (
    <p class="said">
      <bdi>{kind.value.name || t.host}</bdi> <span dir="auto">{kind.value.text}</span>
    </p>
  );
}
