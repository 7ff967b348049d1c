// A form that makes one call. What the replies reveal fills in the other forms.

import { element } from "./dom.js";

const ACTING_AS = "facedown-as";
const known = { language: "en", playerName: "Ann", text: "Good luck!" };
const refills = [];

function learn({ token, view }) {
  if (token) known.token = token;
  if (view) {
    known.tableId = view.table.id;
    known.joinCode = view.you.joinCode || known.joinCode;
    known.decisionId = view.you.decision?.id;
    known.choiceKey = view.you.decision?.choices[0].key;
  }
  for (const refill of refills) refill();
}

/** The fields whose values are known, and the first choice of any object that needs one. */
function sample(schema, resolve) {
  const entries = Object.entries(schema.properties).map(([name, property]) => {
    const choice = Object.entries(resolve(property).properties ?? {}).find(([, inner]) => inner["x-oneof"]);
    if (property["x-oneof"] && name === "text") return [name, undefined]; // An answer, not a line of chat.
    return [name, known[name] ?? (choice && !property["x-oneof"] ? { [choice[0]]: {} } : undefined)];
  });
  return JSON.stringify(Object.fromEntries(entries), null, 2);
}

/** A control that follows `suggestion` whenever that changes, and otherwise keeps what was typed. */
function control(tag, name, suggestion) {
  const input = element(tag, { name, spellcheck: false, autocomplete: "off" });
  let suggested;
  const refill = () => {
    if (suggested === suggestion()) return;
    input.value = suggested = suggestion();
    if (tag === "textarea") input.rows = suggested.split("\n").length;
  };
  refill();
  refills.push(refill);
  return element("label", {}, name, input);
}

function requestOf({ path, verb, parameters }, { token, body, ...values }) {
  const url = new URL(path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name])), location.origin);
  for (const { name, in: place } of parameters) {
    if (place === "query" && values[name]) url.searchParams.set(name, values[name]);
  }
  const headers = Object.entries({ authorization: token && `Bearer ${token}`, [ACTING_AS]: values[ACTING_AS] });
  return { url, method: verb.toUpperCase(), headers: headers.filter(([, value]) => value), body };
}

function curl({ url, method, headers, body }, streams) {
  const quote = (text) => `'${String(text).replaceAll("'", "'\\''")}'`;
  return [
    `curl ${streams ? "-N " : ""}-X ${method} ${quote(url)}`,
    ...headers.map(([name, value]) => `-H ${quote(`${name}: ${value}`)}`),
    body && `-d ${quote(body.replace(/\n\s*/g, " "))}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

/** The one reply, or each message of a stream. */
async function* messages(response) {
  if (response.headers.get("content-type") !== "text/event-stream") {
    yield await response.json();
    return;
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (unread + chunk.value).split("\n");
    unread = lines.pop();
    for (const line of lines) {
      const json = line.match(/^(?:data)?: (.*)/s);
      if (json) yield JSON.parse(json[1]);
    }
  }
}

export function tryForm(call) {
  const button = element("button", {}, "Send");
  const status = element("output", {});
  const [command, reply] = [0, 1].map(() => element("pre", { tabIndex: 0 }));
  const names = call.parameters.filter((each) => each.in !== "header" || each.name === ACTING_AS).map((each) => each.name);
  const form = element(
    "form",
    {},
    // A call that names no table takes an API key if anything, never a table's token.
    control("input", "token", () => (names.includes("tableId") && known.token) || ""),
    names.map((name) => control("input", name, () => known[name] ?? "")),
    call.body && control("textarea", "body", () => sample(call.body, call.resolve)),
    element("div", {}, button, status),
    command,
    reply,
  );

  async function send(signal) {
    const { url, ...options } = requestOf(call, Object.fromEntries(new FormData(form)));
    command.textContent = curl({ url, ...options }, call.streams);
    const response = await fetch(url, { ...options, signal });
    const shown = [];
    for await (const message of messages(response)) {
      status.textContent = message.error ? `${message.error.code} ${message.error.status}` : "200 OK";
      status.className = message.error ? "refused" : "";
      shown.unshift(JSON.stringify(message, null, 2));
      shown.splice(10);
      reply.textContent = shown.join("\n\n");
      learn(message);
    }
  }

  let running;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (running) return running.abort();
    running = new AbortController();
    status.textContent = "";
    button.textContent = "Stop";
    try {
      await send(running.signal);
    } catch (error) {
      status.textContent = running.signal.aborted ? "Stopped" : error.message;
    }
    running = undefined;
    button.textContent = "Send";
  });
  return form;
}
