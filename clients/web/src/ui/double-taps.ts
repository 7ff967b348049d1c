const DOUBLE_TAP_MS = 450;
const FINGER_PX = 16;

/**
 * A quick server can put another button under the finger between the two halves of a double tap, such as
 * the next player's ✕ or the next round's Pass. So the second half reaches no button but one that `repeats`.
 */
export function ignoreDoubleTaps() {
  let last: MouseEvent | undefined;
  function judge(tap: MouseEvent) {
    const byKeyboard = tap.detail === 0;
    if (byKeyboard || !(tap.target as Element).closest("button:not(.repeats)")) return;
    const soon = last && tap.timeStamp - last.timeStamp < DOUBLE_TAP_MS;
    if (last && soon && Math.hypot(tap.clientX - last.clientX, tap.clientY - last.clientY) < FINGER_PX) {
      tap.preventDefault();
      tap.stopPropagation();
    } else last = tap;
  }
  addEventListener("click", judge, { capture: true });
}
