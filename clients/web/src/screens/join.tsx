import type { Client } from "facedown-client";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { usePage } from "../page.js";
import { placeFor } from "../places.js";
import { goToTable } from "../route.js";
import { keepPlace, keptName, useKept } from "../storage.js";
import { Form } from "../ui/controls.js";
import { Masthead, Waiting } from "../ui/masthead.js";
import { Problem, reword } from "../ui/problems.js";
import { t } from "../words/index.js";

/** The screen that an invitation's link opens. */
export function Invitation({ code }: { code: string }) {
  const [isNew, setIsNew] = useState(false);
  useEffect(() => {
    let shown = true;
    placeFor(code).then((place) => shown && (place ? goToTable(place) : setIsNew(true)));
    return () => void (shown = false);
  }, []);
  if (!isNew) return <Waiting />;
  return (
    <>
      <Masthead />
      <section class="panel invitation">
        <h1>{t.invited}</h1>
        <JoinForm code={code}>
          <NameField />
        </JoinForm>
      </section>
    </>
  );
}

export function JoinForm({ code = "", children }: { code?: string; children?: ComponentChildren }) {
  const { client } = usePage();
  const [joinCode, setJoinCode] = useState(code);

  async function watch() {
    goToTable(await client.joinTable({ joinCode, spectate: true, followRematch: true }));
  }

  return (
    <Form
      class="row"
      run={(button) =>
        (button === "watch" ? watch() : takeSeat(client, joinCode)).catch(
          reword("TABLE_NOT_FOUND", t.noSuchCode, "joinCode"),
        )
      }
    >
      {children}
      <label>
        {t.joinCode}
        <input
          name="joinCode"
          required
          autocomplete="off"
          autocapitalize="characters"
          spellcheck={false}
          value={joinCode}
          onInput={(e) => setJoinCode(e.currentTarget.value)}
        />
      </label>
      <button class="primary">{t.join}</button>
      <button name="watch">{t.watch}</button>
    </Form>
  );
}

/** Goes to the seat that the visitor has at that table, or else takes one. */
export async function takeSeat(client: Client, joinCode: string) {
  const place = await placeFor(joinCode);
  if (place) return goToTable(place);
  const playerName = keptName.get().trim();
  if (!playerName) throw new Problem(t.nameNeeded, "playerName");
  const participant = await client
    .joinTable({ joinCode, playerName, followRematch: true })
    .catch(reword("NAME_TAKEN", t.refusals.NAME_TAKEN!, "playerName"))
    .catch(reword("WRONG_STATUS", t.alreadyStarted));
  keepPlace(participant, { codes: [joinCode] });
  goToTable(participant);
}

export function NameField() {
  const [name, setName] = useKept(keptName);
  return (
    <label>
      {t.yourName}
      <input
        name="playerName"
        autocomplete="nickname"
        maxLength={32}
        value={name}
        onInput={(e) => setName(e.currentTarget.value)}
      />
    </label>
  );
}
