import type { TableEvent } from "facedown-client";
import { type RefObject, render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Backs, Minis } from "../ui/cards.js";
import type { Drawing, Flight } from "../games/drawing.js";

const FLIGHT_MS = 700;
const GAP_MS = 450;
/** After a reconnection, many events come at once. */
const MOST_IN_A_ROW = 3;

interface Props {
  felt: RefObject<HTMLElement | null>;
  events: TableEvent[];
  drawing: Drawing;
}

/** Shows cards and coins crossing the table. The board never waits for them. */
export function Flights({ felt, events, drawing }: Props) {
  const sky = useRef<HTMLDivElement>(null);

  function fly({ from, to, what }: Flight, delay: number) {
    const origin = sky.current!.getBoundingClientRect();
    const path = [from, to].map((seat) => {
      const { x, y, width, height } = felt
        .current!.querySelector(`[data-seat="${seat}"]`)!
        .getBoundingClientRect();
      return `${x + width / 2 - origin.x}px ${y + height / 2 - origin.y}px`;
    });
    const flyer = sky.current!.appendChild(document.createElement("div"));
    render(<Thing what={what} />, flyer);
    const frames = { translate: path, opacity: [0.6, 1, 1, 1, 0.6] };
    flyer.animate(frames, { duration: FLIGHT_MS, delay, easing: "ease-in-out" }).onfinish = () =>
      flyer.remove();
  }

  useEffect(() => {
    if (document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const waves = events.map(drawing.flights).filter((wave) => wave.length);
    waves
      .slice(-MOST_IN_A_ROW)
      .forEach((wave, index) => wave.forEach((flight) => fly(flight, index * GAP_MS)));
  }, [events]);

  return <div class="sky" ref={sky} aria-hidden="true" />;
}

function Thing({ what }: { what: string }) {
  if (what === "coin") return <span class="coin" />;
  return what === "back" ? <Backs count={1} /> : <Minis faces={[{ key: what, name: "", description: "" }]} />;
}
