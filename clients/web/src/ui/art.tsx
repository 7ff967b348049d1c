// Line drawings, as SVG paths on a 48 × 48 grid.

export const circle = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

export const ICONS = {
  crown: "M7 38L4 13l12 10 8-15 8 15 12-10-3 25z",
  lock: "M10 21h28v21H10z M16 21v-6a8 9 0 0 1 16 0v6 M24 29v5",
  bot: "M8 15h32v25H8z M24 15V6 M17 24v3 M31 24v3 M19 33h10",
  speech: "M5 8h38v26H22l-10 9v-9H5z M14 17h20 M14 25h12",
  unknown: "M15 16a9 9 0 1 1 13 8q-4 2-4 7 M24 39v.1",
};

export function Art({ path = ICONS.unknown, number }: { path?: string; number?: number }) {
  return (
    <svg class="art" viewBox="0 0 48 48" aria-hidden="true">
      <path d={path} />
      {number && (
        <text x="24" y="31">
          {number}
        </text>
      )}
    </svg>
  );
}
