import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../words/index.js";

interface Field {
  label: string;
  name: string;
}

type Value = string | number;

export function Select({
  label,
  name,
  choices,
  initial,
}: Field & { choices: [Value, string][]; initial?: Value }) {
  const [value, setValue] = useState((choices.find(([value]) => value === initial) ?? choices[0])?.[0]);
  return (
    <label>
      {label}
      <select name={name} value={value} onChange={(e) => setValue(e.currentTarget.value)}>
        {choices.map(([value, caption]) => (
          <option value={value}>{caption}</option>
        ))}
      </select>
    </label>
  );
}

export function Check({ label, name, initial }: Field & { initial?: boolean }) {
  return (
    <label class="check">
      <input type="checkbox" name={name} defaultChecked={initial} /> {label}
    </label>
  );
}

/** Left empty, the server picks the number. */
export function Count({ label, name, max }: Field & { max: number }) {
  return (
    <label>
      {label}
      <input type="number" name={name} min={1} max={max} placeholder={t.standard} />
    </label>
  );
}

/** A button that opens its children in a modal dialog. */
export function DialogButton(props: { label: string; title?: string; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), [open]);
  return (
    <>
      <button onClick={() => setOpen(true)}>{props.label}</button>
      {open && (
        <dialog ref={dialog} class="panel" aria-labelledby={id} onClose={() => setOpen(false)}>
          <div class="row spread">
            <h2 id={id}>{props.title ?? props.label}</h2>
            <button onClick={() => dialog.current?.close()}>{t.close}</button>
          </div>
          {props.children}
        </dialog>
      )}
    </>
  );
}
