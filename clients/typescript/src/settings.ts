import type { MessageInitShape } from "@bufbuild/protobuf";
import { SettingsSchema } from "../gen/facedown/v1/table_pb.js";

/** `Settings` as a plain object, in which every field may be left out. */
export type SettingsInit = MessageInitShape<typeof SettingsSchema>;

/** The proto names of the fields that the object mentions, even as `undefined`. */
export function fieldsNamedIn(settings: SettingsInit): string[] {
  return Object.keys(settings)
    .flatMap((key) => (key === "game" ? (settings.game?.case ?? []) : key))
    .filter((key) => !key.startsWith("$"))
    .map((key) => SettingsSchema.fields.find((field) => field.localName === key)?.name ?? key);
}
