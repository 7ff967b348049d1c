import type { TableEvent } from "facedown-client";
import { type RefObject, render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Flight } from "../games/drawing.js";
import { drawingOf } from "../games/index.js";
import { useRoom } from "./room-context.js";

const FLIGHT_MS = 700;
const GAP_MS = 450;
/** After a reconnection, many events come at once. */
const MOST_IN_A_ROW = 3;

interface Props {
  felt: RefObject<HTMLElement | null>;
  events: TableEvent[];
}

/** Shows cards and coins crossing the table. The board never waits for them. */
export function Flights({ felt, events }: Props) {
  const { game, names } = useRoom();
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
    render(what, flyer);
    const frames = { translate: path, opacity: [0.6, 1, 1, 1, 0.6] };
    flyer.animate(frames, { duration: FLIGHT_MS, delay, easing: "ease-in-out" }).onfinish = () =>
      flyer.remove();
  }

  useEffect(() => {
    if (document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const waves = events.map((event) => drawingOf(game).flights(event, names)).filter((wave) => wave.length);
    waves
      .slice(-MOST_IN_A_ROW)
      .forEach((wave, index) => wave.forEach((flight) => fly(flight, index * GAP_MS)));
  }, [events]);

  return <div class="sky" ref={sky} aria-hidden="true" />;
}
