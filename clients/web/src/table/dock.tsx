import { type Choice, timestampMs } from "facedown-client";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Card, type Face, SecretTag } from "../ui/cards.js";
import { useRoom } from "./room-context.js";
import type { Choosing } from "./use-choosing.js";
import { t } from "../words/index.js";

const HURRY_SECONDS = 10;

interface Props {
  hand: Face[];
  choosing: Choosing;
  suggestion?: Choice;
}

/** Below the table: the question, the viewer's hand and the buttons. */
export function Dock({ hand, choosing, suggestion }: Props) {
  const { table, you } = useRoom();
  const { decision } = you;
  const dock = useRef<HTMLElement>(null);
  const prompt = useRef<HTMLHeadingElement>(null);
  const [lookedAt, setLookedAt] = useState("");
  const explained = hand.find(({ key }) => key === lookedAt) ?? hand[0];
  const lastLearned = you.learned.at(-1);
  const waitingFor = table.waitingOn.map((seat) => table.players[seat - 1]?.name ?? "");
  const groups = [...new Set(choosing.buttons.map(({ choice }) => choice.group))];

  // The keyboard follows the move: to the next thing to choose, or back to the question.
  useLayoutEffect(() => {
    if (!decision) return;
    if (choosing.handIndex !== undefined) {
      document.querySelector<HTMLElement>(".target, .answers .primary")?.focus();
    } else if (choosing.putBack !== undefined) {
      document.querySelectorAll<HTMLElement>(".hand button")[choosing.putBack]?.focus();
    } else if (document.activeElement?.matches("body, .prompt")) {
      prompt.current?.focus({ preventScroll: true });
      (choosing.openSeats.size ? prompt : dock).current?.scrollIntoView({ block: "nearest" });
    }
  }, [decision?.id, choosing.handIndex]);

  function touch({ key }: Face, index: number) {
    setLookedAt(key);
    if (choosing.playableCards.has(key)) choosing.touchCard(key, index);
  }

  return (
    <section class="dock" ref={dock} data-yours={decision ? true : undefined}>
      <div class="question">
        <h2 class="prompt" ref={prompt} tabIndex={-1}>
          <span aria-live="assertive">{decision?.prompt}</span>
          {!decision && t.waitingFor(waitingFor)}
        </h2>
        <Countdown />
      </div>
      <div class="answers">
        {choosing.openSeats.size > 0 && (
          <p>{choosing.chosenSeats.length ? t.chooseAnotherSeat : t.chooseSeat}</p>
        )}
        {choosing.playableCards.size > 0 && choosing.handIndex === undefined && <p>{t.chooseCard}</p>}
        {groups.map((group) => (
          <div class="row" role="group" aria-label={group || undefined}>
            {choosing.buttons
              .filter(({ choice }) => choice.group === group)
              .map(({ choice, card }) => (
                <button key={choice.key} class={card && "primary"} onClick={() => choosing.send(choice)}>
                  {choice.label}
                </button>
              ))}
          </div>
        ))}
        {!decision && lastLearned && <SecretTag text={lastLearned.text} />}
        {decision && suggestion && <SecretTag text={t.suggestion(suggestion.label)} />}
      </div>
      <div class="hand" role="group" aria-label={t.yourHand}>
        {hand.map((face, index) => (
          <button
            key={`${index}.${face.key}`}
            aria-disabled={!choosing.playableCards.has(face.key)}
            aria-pressed={choosing.handIndex === index}
            onClick={() => touch(face, index)}
          >
            <Card face={face} withEffect />
          </button>
        ))}
      </div>
      {/* A phone's cards are too narrow for their effects. Screen readers still find them on the cards. */}
      {explained && (
        <p class="effect" aria-hidden="true">
          <b>{explained.name}</b> {explained.description}
        </p>
      )}
    </section>
  );
}

function Countdown() {
  const { table, clockOffsetMs } = useRoom();
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 250);
    return () => clearInterval(timer);
  }, []);
  if (!table.deadline) return null;

  const left = Math.max(0, Math.ceil((timestampMs(table.deadline) - Date.now() - clockOffsetMs) / 1000));
  const parts = [Math.floor(left / 3600), Math.floor(left / 60) % 60, left % 60].slice(left < 3600 ? 1 : 0);
  return (
    <span
      class={left <= HURRY_SECONDS ? "countdown hurry" : "countdown"}
      role="timer"
      aria-label={t.timeLeft}
    >
      {parts.map((part, index) => `${part}`.padStart(index ? 2 : 1, "0")).join(":")}
    </span>
  );
}
