// Line drawings on a 48 × 48 grid. A card's is named by its key in the glossary.

const circle = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const DRAWINGS: Record<string, string> = {
  CARD_FIRST_DISCOVERER:
    "M24 3l5 7 9-2-1 9 8 4-6 6 3 9-9 1-4 8-6-6-8 4-2-9-9-3 6-7-4-8 9-1 2-9z M24 16v10 M24 32v.1",
  CARD_CULPRIT:
    "M5 20h38 M12 20l3-14 9 3 9-3 3 14 M8 27q9-3 16 1 7-4 16-1-1 14-9 14-4 0-7-5-3 5-7 5-8 0-9-14z M14 32l5 2 M34 32l-5 2",
  CARD_ALIBI: `${circle(24, 28, 16)} M24 18v10l7 4 M19 5h10 M24 5v7`,
  CARD_ACCOMPLICE: `${circle(14, 19, 8)} ${circle(34, 19, 8)} M4 16h40 M2 42q1-10 12-10 7 0 10 6 3-6 10-6 11 0 12 10z`,
  CARD_DETECTIVE: `${circle(20, 20, 14)} M30 30l13 13 M12 19q1-6 7-7`,
  CARD_WITNESS: `M3 26q21-24 42 0-21 22-42 0z ${circle(24, 25, 6)} M24 5v4 M9 9l3 4 M39 9l-3 4`,
  CARD_BYSTANDER: `${circle(24, 15, 9)} M8 43q1-14 16-14t16 14z`,
  CARD_DOG: `M24 24q6 0 11 10 3 9-6 8-5-2-10 0-9 1-6-8 5-10 11-10z ${circle(8, 23, 4)} ${circle(17, 11, 4.5)} ${circle(31, 11, 4.5)} ${circle(40, 23, 4)}`,
  CARD_EXCHANGE: "M7 21a17 17 0 0 1 32-5 M40 6v11H29 M41 27a17 17 0 0 1-32 5 M8 42V31h11",
  CARD_RUMOR: "M4 7h28v19H17l-7 7v-7H4z M37 17h7v19h-5v7l-8-7H20v-5 M11 17q3-4 7 0t7 0",
  CARD_TRADE: "M6 15h34 M32 7l8 8-8 8 M42 33H8 M16 25l-8 8 8 8",
  CARD_BOY: "M9 21a14 15 0 0 1 28 0z M37 21h8 M10 21v6a13 14 0 0 0 26 0v-6 M18 28v1 M28 28v1 M19 34q4 3 8 0",
  CARD_INSPECTOR:
    "M24 4l17 6v14q0 14-17 21Q7 38 7 24V10z M24 14l3 7 7 .5-5.5 5 2 7-6.5-4-6.5 4 2-7-5.5-5 7-.5z",
  CARD_ROSE:
    "M12 9q8 2 12 9 4-7 12-9 3 21-12 21T12 9z M17 11q1-7 7-7t7 7 M24 18q5 6 0 12v15 M24 41q2-8 12-7-3 8-12 7z M24 38q-3-5-10-4",
  CARD_BISHOP: "M24 4q18 14 12 33H12Q6 18 24 4z M12 37v6h24v-6 M24 16v14 M18 22h12",
  CARD_BELIEVER: "M24 4q8 9 4 13-4 3-8 0-4-4 4-13z M24 19v5 M17 24h14v18H17z M9 42h30 M26 24v7",
  CARD_GHOST: "M9 43V21a15 16 0 0 1 30 0v22l-6-5-5 5-4-5-4 5-5-5z M19 19v4 M29 19v4",
  CARD_DOUBLE_BLADE:
    "M5 5l8 2 23 24-5 5L7 13z M27 40l13-13 M34 34l9 9 M43 5l-8 2-9 9 M43 5l-2 8-9 9 M17 26l-5 5 5 5 5-5 M8 27l13 13 M14 34l-9 9",
  CARD_GREAT_BLADE: "M24 2l7 8v22H17V10z M24 11v15 M10 32h28 M24 32v11 M20 45h8",
  CARD_DARK_BLADE:
    "M42 5q1 19-18 28l-5-5Q34 21 42 5z M14 24l14 14 M20 32L8 43 M15 4a8 8 0 1 0 7 11 8 8 0 0 1-7-11z",
  CRYSTAL: "M24 3l16 11v20L24 45 8 34V14z",
  crown: "M7 38L4 13l12 10 8-15 8 15 12-10-3 25z",
  lock: "M10 21h28v21H10z M16 21v-6a8 9 0 0 1 16 0v6 M24 29v5",
  bot: "M8 15h32v25H8z M24 15V6 M17 24v3 M31 24v3 M19 33h10",
  unknown: "M15 16a9 9 0 1 1 13 8q-4 2-4 7 M24 39v.1",
};

/** A crystal is drawn with its number on it. */
export function Art({ name, number }: { name: string; number?: number }) {
  const drawing = DRAWINGS[name.startsWith("CRYSTAL_") ? "CRYSTAL" : name] ?? DRAWINGS.unknown;
  return (
    <svg class="art" viewBox="0 0 48 48" aria-hidden="true">
      <path d={drawing} />
      {number && (
        <text x="24" y="31">
          {number}
        </text>
      )}
    </svg>
  );
}
