// Errors in the page's own words, since the server's messages are for developers, and in English.
import { FacedownError, type Reason, UnavailableError } from "facedown-client";
import { t } from "../words/index.js";

/** A sentence for the visitor, and the name of the field that it is about. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

export const reasonOf = (error: unknown) => (error instanceof FacedownError ? error.reason : undefined);

export function explain(error: unknown): string {
  if (error instanceof Problem) return error.message;
  if (error instanceof UnavailableError) return t.unreachable;
  const reason = reasonOf(error);
  if (!reason) console.error(error);
  return (reason && t.refusals[reason]) ?? t.failed;
}

/** For `catch`: words a refusal for the call that got it. */
export const reword = (reason: Reason, message: string, field?: string) => (error: unknown) => {
  throw reasonOf(error) === reason ? new Problem(message, field) : error;
};

/** Brings the field that an error is about into view, and returns the error as it should read. */
export function blameField(error: unknown, form: Element): unknown {
  // Such a message starts with its field's path, as in "settings.white_rose.kill_target must be…".
  const invalid = reasonOf(error) === "INVALID_FIELD" ? (error as Error).message.split(/[ :]/)[0] : undefined;
  const name = error instanceof Problem ? error.field : invalid;
  const field = name && (fieldNamed(name, form) ?? fieldNamed(name, document.body));
  if (!field) return error;
  field.closest("details")?.setAttribute("open", "");
  field.setAttribute("aria-invalid", "true");
  field.addEventListener("input", () => field.removeAttribute("aria-invalid"), { once: true });
  field.focus({ preventScroll: true });
  field.scrollIntoView({ block: "center" });
  return invalid ? problemWith(field) : error;
}

/** What is wrong with a field, as far as its attributes tell. */
export function problemWith(field: HTMLInputElement): Problem {
  const label = field.ariaLabel ?? field.labels?.[0]?.firstChild?.textContent ?? "";
  if (field.min && field.max) return new Problem(t.outOfRange(label, field.min, field.max), field.name);
  return new Problem(field.value.trim() ? t.notAccepted(label) : t.leftEmpty(label), field.name);
}

function fieldNamed(name: string, within: Element) {
  const plain = (path: string) => path.replace(/.*\.|_/g, "").toLowerCase();
  const fields = within.querySelectorAll<HTMLInputElement>("input, select");
  return [...fields].find((field) => plain(field.name) === plain(name));
}
