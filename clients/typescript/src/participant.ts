import type { Choice, Decision, Hint, Replay, TableEvent, View } from "../gen/facedown/v1/table_pb.js";
import type {
  ActResponse,
  AddBotRequest,
  GetViewResponse,
  WatchTableResponse,
} from "../gen/facedown/v1/table_service_pb.js";
import type { Connection, Send } from "./connection.js";
import { newRequestId } from "./retry.js";
import { watch, type WatchOptions } from "./watch.js";

/** One person's place at one table: a player's, a host's or a spectator's. */
export class Participant {
  readonly tableId: string;
  readonly #token: string;
  readonly #connection: Connection;

  /** Use `Client.createTable`, `joinTable` or `resume`. */
  constructor(connection: Connection, tableId: string, token: string) {
    this.tableId = tableId;
    this.#token = token;
    this.#connection = connection;
  }

  /** Keep it for `Client.resume`. Logging a participant, or turning it into JSON, leaves it out. */
  get token(): string {
    return this.#token;
  }

  /**
   * Yields the current view, then every change and heartbeat. It reconnects for as long as it takes
   * and misses no event. It throws when the table is gone or the token is revoked.
   */
  watch(options: WatchOptions = {}): AsyncGenerator<WatchTableResponse, void> {
    return watch(this.#connection, this.tableId, this.#token, options);
  }

  getView(): Promise<GetViewResponse> {
    return this.#call((stub, options) => stub.getView(this.#here, options));
  }

  /** Every event after that version that this viewer may see, over as many pages as it takes. */
  async listEvents(afterVersion = 0): Promise<TableEvent[]> {
    const events: TableEvent[] = [];
    do {
      const page = await this.#call((stub, options) =>
        stub.listEvents({ ...this.#here, afterVersion }, options),
      );
      events.push(...page.events);
      afterVersion = page.nextAfterVersion;
    } while (afterVersion);
    return events;
  }

  async addBot(bot: Partial<Pick<AddBotRequest, "level" | "name" | "requestId">> = {}): Promise<View> {
    const request = { ...this.#here, ...bot, requestId: bot.requestId || newRequestId() };
    return (await this.#call((stub, options) => stub.addBot(request, options))).view!;
  }

  /** `seatOrder` holds every player's id. Without it they sit as they joined. */
  async startGame(seatOrder: string[] = []): Promise<View> {
    return (await this.#call((stub, options) => stub.startGame({ ...this.#here, seatOrder }, options))).view!;
  }

  /** Answers a decision with one of its choices, or with a choice's key. */
  act(
    decision: Pick<Decision, "id">,
    choice: Choice | string,
    { expectedVersion }: { expectedVersion?: number } = {},
  ): Promise<ActResponse> {
    // The key works even in a game that is newer than these stubs.
    const answer = { case: "choiceKey", value: typeof choice === "string" ? choice : choice.key } as const;
    const request = { ...this.#here, decisionId: decision.id, answer, expectedVersion };
    return this.#call((stub, options) => stub.act(request, options));
  }

  async say(text: string, { requestId = newRequestId() }: { requestId?: string } = {}): Promise<void> {
    await this.#call((stub, options) => stub.say({ tableId: this.tableId, text, requestId }, options));
  }

  /** Hands a seat to a bot, or takes it back: one's own, unless another player is named. */
  async setAutopilot(enabled: boolean, playerId = ""): Promise<View> {
    const request = { ...this.#here, enabled, playerId };
    return (await this.#call((stub, options) => stub.setAutopilot(request, options))).view!;
  }

  async getHint(): Promise<Hint> {
    return (await this.#call((stub, options) => stub.getHint(this.#here, options))).hint!;
  }

  async getReplay(): Promise<Replay> {
    return (await this.#call((stub, options) => stub.getReplay(this.#here, options))).replay!;
  }

  /** Opens the rematch, or finds the one that is open, and returns the same person's place there. */
  async rematch(): Promise<Participant> {
    const { view } = await this.#call((stub, options) => stub.rematch(this.#here, options));
    return new Participant(this.#connection, view!.table!.id, this.#token);
  }

  /** Leaves; or, as the host, removes the player named. */
  leaveTable(playerId = ""): Promise<void> {
    return this.#connection.callToRemove(
      this.#token,
      ["REMOVED_FROM_TABLE", "PLAYER_NOT_FOUND", "TABLE_NOT_FOUND"],
      (stub, options) => stub.leaveTable({ tableId: this.tableId, playerId }, options),
    );
  }

  deleteTable(): Promise<void> {
    return this.#connection.callToRemove(this.#token, ["TABLE_NOT_FOUND"], (stub, options) =>
      stub.deleteTable({ tableId: this.tableId }, options),
    );
  }

  /** Runs out the clock, on a sandbox server. Never retried: a repeat would expire the next decision. */
  async expireDeadline(): Promise<void> {
    await this.#connection.callOnce(this.#token, (stub, options) =>
      stub.expireDeadline({ tableId: this.tableId }, options),
    );
  }

  get #here() {
    return { tableId: this.tableId, language: this.#connection.language };
  }

  #call<Reply>(send: Send<Reply>): Promise<Reply> {
    return this.#connection.call(this.#token, send);
  }
}
