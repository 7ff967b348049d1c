import { type CallOptions, type Client, Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { TableService } from "../gen/facedown/v1/table_service_pb.js";
import { FacedownError, type Reason, toFacedownError, UnavailableError } from "./errors.js";
import { backoffMs, LONGEST_PAUSE_MS, pause } from "./retry.js";

export interface ClientOptions {
  /** Fills the text fields of replies: "en", "zh-Hant" or "zh-Hans". Without it they are empty. */
  language?: string;
  /** For `createTable`, where the server asks for one. */
  apiKey?: string;
  /** Time allowed for one attempt at a call. 10 s if unset. */
  timeoutMs?: number;
  /** No new attempt starts later than this after the first. 30 s if unset; 0 turns retries off. */
  retryForMs?: number;
  /** Stands in for the global `fetch`. */
  fetch?: typeof fetch;
}

export type Stub = Client<typeof TableService>;
export type Send<Reply> = (stub: Stub, options: CallOptions) => Promise<Reply>;

/** The generated stub, with time-outs, retries and our errors. */
export class Connection {
  readonly stub: Stub;
  readonly language: string;
  readonly timeoutMs: number;
  readonly retryForMs: number;

  constructor(baseUrl: string, options: ClientOptions) {
    if (!/^https?:\/\//i.test(baseUrl)) {
      throw new TypeError("The server's address must start with http:// or https://.");
    }
    this.stub = createClient(TableService, createConnectTransport({ baseUrl, fetch: options.fetch }));
    this.language = options.language ?? "";
    this.timeoutMs = options.timeoutMs ?? 10_000;
    this.retryForMs = options.retryForMs ?? 30_000;
  }

  async callOnce<Reply>(token: string, send: Send<Reply>): Promise<Reply> {
    try {
      return await send(this.stub, { headers: bearer(token), timeoutMs: this.timeoutMs });
    } catch (thrown) {
      throw toFacedownError(thrown);
    }
  }

  /** For a call that is harmless to repeat. */
  async call<Reply>(token: string, send: Send<Reply>): Promise<Reply> {
    const giveUpAt = performance.now() + this.retryForMs;
    for (let failures = 0; ; failures++) {
      try {
        return await this.callOnce(token, send);
      } catch (thrown) {
        const error = toFacedownError(thrown);
        const waitMs =
          error.retryAfterMs ?? (error instanceof UnavailableError ? backoffMs(failures) : Infinity);
        if (waitMs > LONGEST_PAUSE_MS || performance.now() + waitMs >= giveUpAt) throw error;
        await pause(waitMs);
      }
    }
  }

  /** For a call that removes something: if a repeat finds it gone, a lost attempt has done the work. */
  async callToRemove(token: string, gone: Reason[], send: Send<unknown>): Promise<void> {
    let attempts = 0;
    try {
      await this.call(token, (stub, options) => {
        attempts++;
        return send(stub, options);
      });
    } catch (thrown) {
      const { reason } = toFacedownError(thrown);
      if (attempts < 2 || !reason || !gone.includes(reason)) throw thrown;
    }
  }
}

export function bearer(token: string): Record<string, string> {
  // Left to fetch, this error would quote the token.
  if (/[^ -~]/.test(token)) {
    throw new FacedownError(
      "A token or API key holds printable ASCII only.",
      Code.Unauthenticated,
      "BAD_TOKEN",
    );
  }
  return token ? { authorization: `Bearer ${token}` } : {};
}
