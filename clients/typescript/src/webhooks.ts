import { fromJsonString } from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { type Webhook, WebhookSchema } from "../gen/facedown/v1/webhook_pb.js";

export * from "../gen/facedown/v1/webhook_pb.js";

const TOLERANCE_SECONDS = 300;

type AnyHeaders = Headers | Record<string, string | string[] | undefined>;

/** A post that the server did not send, or sent too long ago. Answer it with 401. */
export class WebhookError extends Error {
  override name = "WebhookError";
}

/** Checks a post as Standard Webhooks describes, and parses it. `body` is as it arrived, unparsed. */
export async function verifyWebhook(
  secret: string,
  body: string | Uint8Array,
  headers: AnyHeaders,
): Promise<Webhook> {
  const key = await importKey(secret);
  const [id, timestamp, signatures] = ["id", "timestamp", "signature"].map((name) =>
    header(headers, `webhook-${name}`),
  );
  if (!id || !timestamp || !signatures) {
    throw new WebhookError("The post lacks webhook-id, webhook-timestamp or webhook-signature.");
  }
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS)) {
    throw new WebhookError("The post's webhook-timestamp is over five minutes from now.");
  }
  const text = typeof body === "string" ? body : new TextDecoder().decode(body);
  const signed = new TextEncoder().encode(`${id}.${timestamp}.${text}`);
  for (const [, signature] of signatures.matchAll(/(?:^| )v1,([A-Za-z0-9+/]{43}=)(?= |$)/g)) {
    if (await crypto.subtle.verify("HMAC", key, base64Decode(signature!), signed)) {
      return fromJsonString(WebhookSchema, text, { ignoreUnknownFields: true });
    }
  }
  throw new WebhookError("No signature of the post matches the secret.");
}

/** `new Headers` would throw on HTTP/2's `:path`, and on any value outside Latin-1. */
function header(headers: AnyHeaders, name: string): string | undefined {
  const all = Symbol.iterator in headers ? [...(headers as Headers)] : Object.entries(headers);
  const value = all.find(([key]) => key.toLowerCase() === name)?.[1];
  return Array.isArray(value) ? value.join(" ") : value;
}

function importKey(secret: string): Promise<CryptoKey> {
  const encoded = /^whsec_([A-Za-z0-9+/]{2,}=*)$/.exec(secret?.trim())?.[1];
  if (!encoded) throw new TypeError('A webhook secret is "whsec_" and base64.');
  return crypto.subtle.importKey("raw", base64Decode(encoded), { name: "HMAC", hash: "SHA-256" }, false, [
    "verify",
  ]);
}
