import type { Field, Value } from "../../ui/fields.js";

/** As much of JSON Schema as a plug-in game's options use. */
interface Property {
  type?: string;
  title?: string;
  description?: string;
  default?: Value;
  enum?: Value[];
  oneOf?: { const: Value; title?: string }[];
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
}

const TYPES: Record<string, Field["type"]> = { boolean: "checkbox", integer: "number" };

export function fieldsOf(optionsSchema: string): Field[] {
  const properties: Record<string, Property> = JSON.parse(optionsSchema).properties ?? {};
  return Object.entries(properties).map(([name, property]) => ({
    name,
    label: property.title ?? name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()),
    help: property.description,
    type: property.enum ? "select" : (TYPES[property.type ?? ""] ?? "text"),
    choices: property.enum?.map((value) => [
      value,
      property.oneOf?.find((one) => one.const === value)?.title ?? `${value}`,
    ]),
    bounds: {
      min: property.minimum,
      max: property.maximum,
      minLength: property.minLength,
      maxLength: property.maxLength,
    },
    standard: property.default,
  }));
}
