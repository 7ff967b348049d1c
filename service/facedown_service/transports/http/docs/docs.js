// Draws the reference from openapi.json.

import { element, prose } from "./dom.js";
import { tryForm } from "./try.js";

const api = await (await fetch("/openapi.json")).json();
const nameOf = (schema) => schema.$ref.split("/").pop();
const resolve = (schema) => schema.$ref?.split("/").slice(1).reduce((node, key) => node[key], api) ?? schema;

function typeName(schema) {
  if (schema.items) return `list of ${typeName(schema.items)}`;
  if (schema.additionalProperties?.type) return `map of ${typeName(schema.additionalProperties)}`;
  if (schema.$ref) return nameOf(schema).replace(/^facedown\.|\bv\d+\./g, "");
  return schema.examples ? `such as "${schema.examples[0]}"` : (schema.format ?? schema.type);
}

function fields(schema) {
  const rows = Object.entries(schema.properties ?? {}).map(([name, property]) => field(name, property));
  return element("div", { className: "fields" }, rows.length ? rows : "No fields.");
}

function field(name, schema) {
  const type = resolve(schema.items ?? schema);
  const heading = [element("code", {}, name), " ", element("span", { className: "type" }, typeName(schema))];
  if (!type.properties && !type.enum) {
    return element("div", { className: "field" }, heading, prose(schema.description));
  }
  const comment = type === schema ? [] : prose(schema.description);
  const row = element("details", { className: "field" }, element("summary", {}, heading, comment));
  const inside = () => (type.enum ? element("p", {}, element("code", {}, type.enum.join(", "))) : fields(type));
  row.addEventListener("toggle", () => row.append(...prose(type.description), inside()), { once: true });
  return row;
}

function verbBadge(verb) {
  return element("span", { className: `verb ${verb}` }, verb.toUpperCase());
}

function section(id, reference, form) {
  return element("section", { id }, element("div", {}, element("h2", {}, id), reference), form);
}

function callSection(path, verb, operation) {
  const body = operation.requestBody && resolve(operation.requestBody.content["application/json"].schema);
  const { content, description } = operation.responses[200];
  const events = content["text/event-stream"];
  const reply = resolve(events?.["x-event-data"] ?? content["application/json"].schema);
  const parameters = operation.parameters.map((each) => [each.name, { ...each.schema, description: each.description }]);
  const reference = [
    element("p", { className: "address" }, verbBadge(verb), " ", element("code", {}, path)),
    ...prose(operation.description),
    element("h3", {}, "Request"),
    fields({ properties: { ...Object.fromEntries(parameters), ...body?.properties } }),
    element("h3", {}, "Reply"),
    ...prose(events && description),
    ...prose(reply.description),
    fields(reply),
  ];
  const form = tryForm({ path, verb, parameters: operation.parameters, body, streams: Boolean(events), resolve });
  return section(operation.operationId, reference, form);
}

const main = document.querySelector("main");
const contents = document.querySelector("#contents");
document.querySelector("#overview").append(...prose(api.info.description));
for (const [path, operations] of Object.entries(api.paths)) {
  for (const [verb, operation] of Object.entries(operations)) {
    contents.append(element("a", { href: `#${operation.operationId}` }, verbBadge(verb), operation.operationId));
    main.append(callSection(path, verb, operation));
  }
}
const [call, reply] = [api["x-socket"].call, api["x-socket"].reply].map(resolve);
const webhook = api.webhooks.table.post;
const topics = {
  Errors: fields(api.components.schemas.Error.properties.error),
  Socket: [...prose(call.description), element("h3", {}, "Call"), fields(call), element("h3", {}, "Reply"), fields(reply)],
  Webhook: [...prose(webhook.description), fields(resolve(webhook.requestBody.content["application/json"].schema))],
};
for (const [id, reference] of Object.entries(topics)) {
  contents.append(element("a", { href: `#${id}` }, verbBadge(""), id));
  main.append(section(id, reference));
}
document.getElementById(location.hash.slice(1))?.scrollIntoView();
