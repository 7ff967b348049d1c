import type { MessageInitShape } from "@bufbuild/protobuf";
import type { GameInfo, SettingsSchema } from "../gen/facedown/v1/table_pb.js";
import { type ClientOptions, Connection } from "./connection.js";
import { newRequestId } from "./retry.js";
import { Participant } from "./participant.js";

/** `Settings` as a plain object, in which every field may be left out. */
export type SettingsInit = MessageInitShape<typeof SettingsSchema>;

export interface NewTable {
  settings: SettingsInit;
  /** Without it the host has no seat. */
  playerName?: string;
  /** Made for you, unless a repeat must be recognised after your own program restarts. */
  requestId?: string;
}

export interface Joining {
  joinCode: string;
  playerName?: string;
  spectate?: boolean;
  requestId?: string;
}

/** A Facedown server, at its HTTP address. Holds no socket, so there is nothing to close. */
export class Client {
  readonly #connection: Connection;
  readonly #apiKey: string;

  constructor(baseUrl: string, options: ClientOptions = {}) {
    this.#connection = new Connection(baseUrl, options);
    this.#apiKey = options.apiKey?.trim() ?? "";
  }

  async listGames(): Promise<GameInfo[]> {
    const { language } = this.#connection;
    return (await this.#connection.call("", (stub, options) => stub.listGames({ language }, options))).games;
  }

  async createTable(table: NewTable): Promise<Participant> {
    const request = { ...table, requestId: table.requestId || newRequestId() };
    const reply = await this.#connection.call(this.#apiKey, (stub, options) =>
      stub.createTable(request, options),
    );
    return this.resume(reply.view!.table!.id, reply.token);
  }

  async joinTable(joining: Joining): Promise<Participant> {
    const request = { ...joining, requestId: joining.requestId || newRequestId() };
    const reply = await this.#connection.call("", (stub, options) => stub.joinTable(request, options));
    return this.resume(reply.view!.table!.id, reply.token);
  }

  /** Takes up a place again from a kept `Participant.tableId` and `Participant.token`. Makes no call. */
  resume(tableId: string, token: string): Participant {
    return new Participant(this.#connection, tableId, token);
  }
}
