import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { usePage, useSingleAttempt } from "../page.js";
import { keptName, placeOf } from "../storage.js";
import { t } from "../words/index.js";

/** The screen that an invitation's link opens. */
export function Invitation({ code }: { code: string }) {
  const [name, setName] = useState(keptName.get() ?? "");
  return (
    <section class="panel invitation">
      <h1>{t.invited}</h1>
      <JoinForm name={name} code={code}>
        <NameField name={name} onChange={setName} />
      </JoinForm>
    </section>
  );
}

export function JoinForm(props: { name: string; code?: string; children?: ComponentChildren }) {
  const { client, go, complain } = usePage();
  const [once, busy] = useSingleAttempt();
  const [typed, setTyped] = useState(props.code ?? "");

  function join(event: SubmitEvent) {
    event.preventDefault();
    const spectate = event.submitter?.getAttribute("name") === "watch";
    if (!spectate && !props.name.trim()) return complain(t.nameNeeded);
    const joinCode = typed.replace(/^.*#join=/, ""); // People paste the whole link.
    once(async () => go(placeOf(await client.joinTable({ joinCode, playerName: props.name, spectate }))));
  }

  return (
    <form class="row" onSubmit={join} aria-busy={busy}>
      {props.children}
      <label>
        {t.joinCode}
        <input
          required
          autocomplete="off"
          autocapitalize="characters"
          spellcheck={false}
          value={typed}
          onInput={(e) => setTyped(e.currentTarget.value)}
        />
      </label>
      <button class="primary">{t.join}</button>
      <button name="watch">{t.watch}</button>
    </form>
  );
}

export function NameField({ name, onChange }: { name: string; onChange(name: string): void }) {
  function type(next: string) {
    keptName.set(next);
    onChange(next);
  }
  return (
    <label>
      {t.yourName}
      <input autocomplete="nickname" value={name} onInput={(e) => type(e.currentTarget.value)} />
    </label>
  );
}
