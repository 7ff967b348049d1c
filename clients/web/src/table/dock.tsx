import type { Choice } from "facedown-client";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Scene } from "../games/drawing.js";
import { Card, SecretTag } from "../ui/cards.js";
import { Action } from "../ui/controls.js";
import { t } from "../words/index.js";
import { Answers } from "./answers.js";
import { Countdown, onAClock } from "./countdown.js";
import { useRoom } from "./room-context.js";
import type { Choosing } from "./use-choosing.js";

/** How the key starts of an answer that only hides who else is being asked. */
const DECOY = "table.wait";

interface Props {
  scene: Scene;
  choosing: Choosing;
  suggestion?: Choice;
}

/** Below the table: the question, the newest secrets, the buttons and the viewer's hand. */
export function Dock({ scene: { hand = [], held, reminders = [] }, choosing, suggestion }: Props) {
  const { table, you, names, participant } = useRoom();
  const { decision, confirming } = choosing;
  const answer = you.answered?.choice;
  const prompt = useRef<HTMLHeadingElement>(null);
  const [lookedAt, setLookedAt] = useState("");
  const explained = hand[choosing.handIndex ?? -1] ?? hand.find(({ key }) => key === lookedAt);

  // The keyboard follows the move: to the next thing to choose, or back to the question.
  useLayoutEffect(() => {
    if (!decision) return;
    if (confirming) {
      (
        document.querySelector<HTMLElement>(".answers .primary") ??
        document.querySelector<HTMLElement>(".target")
      )?.focus();
    } else if (choosing.handIndex !== undefined) {
      document.querySelector<HTMLElement>(".target, .answers .primary")?.focus();
    } else if (choosing.putBack !== undefined) {
      document.querySelectorAll<HTMLElement>(".hand button")[choosing.putBack]?.focus();
    } else if (document.activeElement?.matches("body, .prompt")) {
      prompt.current?.focus();
    }
  }, [decision?.id, choosing.taken, confirming && choosing.chosenSeats[0]]);

  function touch(key: string, index: number) {
    const playable = choosing.playableCards.has(key);
    setLookedAt(playable || key === lookedAt ? "" : key);
    if (playable) choosing.touchCard(key, index);
  }

  return (
    <section class="dock" data-yours={you.decision ? true : undefined}>
      <div class="question">
        <h2 class="prompt" ref={prompt} tabIndex={-1}>
          <span aria-live="assertive">{decision?.prompt}</span>
          {!decision && t.waitingFor(table.waitingOn.map(names.player))}
        </h2>
        {table.settings?.paused && (
          <span class="countdown">
            {t.paused} {table.timeLeft && onAClock(Number(table.timeLeft.seconds))}
          </span>
        )}
        {table.deadline && <Countdown until={table.deadline} />}
      </div>
      <div class="reminders">
        {reminders.map((text) => (
          <SecretTag text={names.shortenedIn(text)} />
        ))}
        {answer && !answer.key.startsWith(DECOY) && (
          <span class="tag answered">{t.labelled(t.yourAnswer, names.shortenedIn(answer.label))}</span>
        )}
        {decision && suggestion && (
          <SecretTag text={t.labelled(t.hint, names.shortenedIn(suggestion.label))} />
        )}
      </div>
      {/* A phone's cards are too narrow for their effects. Screen readers still find them on the cards. */}
      {explained && (
        <p class="effect" aria-hidden="true">
          {explained.description}
        </p>
      )}
      <div class="answers">
        {choosing.sent && <p aria-busy="true">{t.sending}</p>}
        {decision && <Answers key={decision.id} choosing={choosing} />}
        {table.players[you.seat - 1]?.autopilot && (
          <Action run={() => participant.setAutopilot(false)}>{t.stopAutopilot}</Action>
        )}
      </div>
      <div class="held">{held}</div>
      <div class="hand" role="group" aria-label={t.yourHand}>
        {hand.map((card, index) => (
          <button
            key={`${index}.${card.key}`}
            class={card.laid ? "laid" : undefined}
            aria-disabled={card.laid || !choosing.playableCards.has(card.key)}
            aria-pressed={choosing.handIndex === index}
            onClick={() => card.laid || touch(card.key, index)}
          >
            <Card face={card} withEffect />
            {card.note && <SecretTag text={card.note} />}
          </button>
        ))}
      </div>
    </section>
  );
}
