// One description of a setting gives both its input and its line in a summary.
import { t } from "../words/index.js";

export type Value = string | number | boolean;
export type Values = Record<string, Value | undefined>;

export interface Field {
  name: string;
  label: string;
  help?: string;
  type: "select" | "checkbox" | "number" | "text";
  choices?: [Value, string][];
  /** Attributes of the input. */
  bounds?: { min?: number; max?: number; minLength?: number; maxLength?: number };
  /** What applies while it has no value. */
  standard?: Value;
}

export function Fields(props: { fields: Field[]; values: Values; onChange(values: Values): void }) {
  return (
    <div class="fields">
      {props.fields.map((field) => (
        <label key={field.name} class={field.type}>
          {field.label}
          <Input
            field={field}
            value={props.values[field.name] ?? field.standard}
            set={(value) => props.onChange({ ...props.values, [field.name]: value })}
          />
          {field.help && <small>{field.help}</small>}
        </label>
      ))}
    </div>
  );
}

function Input({ field, value, set }: { field: Field; value?: Value; set(value?: Value): void }) {
  const { name, type, choices = [], bounds } = field;
  if (type === "checkbox") {
    return <input type={type} name={name} checked={!!value} onChange={(e) => set(e.currentTarget.checked)} />;
  }
  if (type === "select") {
    return (
      <select name={name} onChange={(e) => set(choices[e.currentTarget.selectedIndex]?.[0])}>
        {choices.map(([choice, caption]) => (
          <option selected={choice === value}>{caption}</option>
        ))}
      </select>
    );
  }
  const read = (typed: string) => (type === "text" ? typed : typed ? Number(typed) : undefined);
  return (
    <input
      type={type as "text"}
      name={name}
      {...bounds}
      placeholder={type === "number" ? t.standard : undefined}
      defaultValue={`${value ?? ""}`}
      onInput={(e) => set(read(e.currentTarget.value))}
    />
  );
}

/** The fields that are set, or switched on. */
export function Summary({ fields, values }: { fields: Field[]; values: Values }) {
  return (
    <ul class="summary">
      {fields.map(({ name, label, choices, standard }) => {
        const value = values[name] ?? standard;
        if (value === undefined || value === false || value === "") return null;
        const caption = choices?.find(([choice]) => choice === value)?.[1] ?? value;
        return <li>{caption === true ? label : t.labelled(label, `${caption}`)}</li>;
      })}
    </ul>
  );
}
