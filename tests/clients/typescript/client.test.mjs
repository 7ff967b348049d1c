// Against a real server. Faults are made in the client's own `fetch`, on either side of the real call.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Client, Code, durationFromMs, FacedownError, TableStatus, UnavailableError } from "facedown-client";

const { SERVER, API_KEY } = process.env;
const settings = {
  game: { case: "criminalDance", value: { targetScore: 1 } },
  botDelay: durationFromMs(0),
  hints: true,
};
const newClient = (options) =>
  new Client(SERVER, { apiKey: API_KEY, language: "en", timeoutMs: 60_000, ...options });
const newTable = (client = newClient()) => client.createTable({ settings, playerName: "Ada" });
const viewOf = async (participant) => (await participant.getView()).view;
const chatIn = (events) => events.flatMap(({ kind }) => (kind.case === "said" ? kind.value.text : []));
const join = async (host, playerName, client = newClient()) =>
  client.joinTable({ joinCode: (await viewOf(host)).you.joinCode, playerName });

/** A client whose next calls of each method meet these faults. `sent` collects the requests. */
function faulty(faults, options) {
  const sent = {};
  function faultyFetch(url, init) {
    const method = url.split("/").at(-1);
    (sent[method] ??= []).push(init.body);
    return (faults[method]?.shift() ?? fetch)(url, init);
  }
  return { client: newClient({ fetch: faultyFetch, retryForMs: 120_000, ...options }), sent };
}

const refuse = () => Promise.reject(new TypeError("fetch failed"));
const badGateway = async () => new Response("<h1>Bad gateway</h1>", { status: 502 });
const stall = (url, { signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
const loseReply = async (url, init) => (await (await fetch(url, init)).text(), refuse());

/** Lets a stream's first message through, and then hands the rest to `then`, a chunk at a time. */
const afterFirstMessage = (then) => async (url, init) => {
  const reply = await fetch(url, init);
  let left;
  function transform(chunk, out) {
    left ??= 5 + new DataView(chunk.buffer, chunk.byteOffset).getUint32(1);
    if (left > 0) out.enqueue(chunk.subarray(0, left));
    if (chunk.length > left) then(chunk.subarray(Math.max(left, 0)), out);
    left -= chunk.length;
  }
  return new Response(reply.body.pipeThrough(new TransformStream({ transform })), reply);
};

/** Three people, so that nothing moves by itself. */
async function startedTable(client = newClient()) {
  const host = await newTable(client);
  const players = [host, await join(host, "Grace", client), await join(host, "Alan", client)];
  const mover = players[(await host.startGame()).table.waitingOn[0] - 1];
  return { mover, host };
}

test("a call whose reply is lost is applied once", async () => {
  const twice = () => [loseReply, badGateway];
  const faults = { CreateTable: twice(), JoinTable: twice(), AddBot: twice(), Say: twice() };
  const { client, sent } = faulty(faults);

  const host = await newTable(client);
  await join(host, "Grace", client);
  await host.addBot({ name: "Robin" });
  await host.say("Hello");

  assert.deepEqual(
    (await viewOf(host)).table.players.map(({ name }) => name),
    ["Ada", "Grace", "Robin"],
  );
  assert.deepEqual(chatIn(await host.listEvents()), ["Hello"]);
  for (const method in faults) assert.deepEqual(sent[method], Array(3).fill(sent[method][0]));
});

test("an answer whose reply is lost comes back as a duplicate", async () => {
  const { mover } = await startedTable(faulty({ Act: [loseReply] }).client);
  const { decision } = (await viewOf(mover)).you;

  assert.equal((await mover.act(decision, decision.choices[0])).duplicate, true);
});

test("a removal whose reply is lost succeeds, but one that comes too late does not", async () => {
  const { client } = faulty({ LeaveTable: [loseReply], DeleteTable: [loseReply] });
  const host = await newTable(client);
  const guest = await join(host, "Grace", client);

  await guest.leaveTable();
  await assert.rejects(guest.leaveTable(), { reason: "REMOVED_FROM_TABLE" });
  await host.deleteTable();
  await assert.rejects(host.deleteTable(), { reason: "TABLE_NOT_FOUND" });
});

test("expiring the deadline is never repeated", async () => {
  const { client, sent } = faulty({ ExpireDeadline: [loseReply] });

  await assert.rejects((await startedTable(client)).host.expireDeadline(), UnavailableError);
  assert.equal(sent.ExpireDeadline.length, 1);
});

test("an attempt times out, and the retries come to an end", async () => {
  const { client } = faulty({ ListGames: Array(100).fill(stall) }, { timeoutMs: 20, retryForMs: 300 });

  await assert.rejects(client.listGames(), { name: "UnavailableError", code: Code.DeadlineExceeded });
});

test("a refusal is typed, and is not repeated", async () => {
  const { client, sent } = faulty({});

  const error = await join(await newTable(), "ada", client).catch((error) => error);

  assert.ok(error instanceof FacedownError && !(error instanceof UnavailableError));
  assert.deepEqual([error.reason, error.code, sent.JoinTable.length], ["NAME_TAKEN", Code.AlreadyExists, 1]);
});

test("a short wait that the server asks for is sat out, and a long one is reported", async () => {
  const detail = (name, bytes) => ({
    type: `google.rpc.${name}`,
    value: Buffer.from(bytes).toString("base64"),
  });
  const limited = (seconds) => async () => {
    const details = [detail("ErrorInfo", "\n\rLIMIT_REACHED"), detail("RetryInfo", [0x0a, 2, 0x08, seconds])];
    return Response.json({ code: "resource_exhausted", message: "Slow down.", details }, { status: 429 });
  };
  const { client, sent } = faulty({ ListGames: [limited(1), limited(45)] });

  await assert.rejects(client.listGames(), {
    reason: "LIMIT_REACHED",
    retryAfterMs: 45_000,
    message: "Slow down.",
  });
  assert.equal(sent.ListGames.length, 2);
});

test("request ids need no crypto.randomUUID", async (t) => {
  t.mock.method(crypto, "randomUUID", () => assert.fail("missing on plain http"));
  const { client, sent } = faulty({});

  await newTable(client);
  await newTable(client);

  const ids = sent.CreateTable.map((body) => /[0-9a-f-]{36}/.exec(Buffer.from(body).toString())[0]);
  assert.match(ids[0], /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
  assert.notEqual(ids[0], ids[1]);
});

test("printing shows no token or key", async () => {
  const client = newClient();
  const participant = await newTable(client);
  const error = await client
    .resume(participant.tableId, `${participant.token}\n!`)
    .getView()
    .catch((error) => error);

  const printed =
    inspect([client, participant, error], { depth: null }) + JSON.stringify([client, participant, error]);

  assert.equal(error.reason, "BAD_TOKEN");
  assert.ok(printed.includes(participant.tableId));
  assert.ok(!printed.includes(participant.token) && !printed.includes(API_KEY));
});

const breaks = {
  breaks: (chunk, out) => out.error(new TypeError("terminated")),
  "ends between messages": (chunk, out) => out.terminate(),
  "ends within a message": (chunk, out) => (out.enqueue(chunk.subarray(0, 9)), out.terminate()),
  "falls silent": () => {},
};

for (const [how, fault] of Object.entries(breaks)) {
  test(`a watch that ${how} resumes, and gives each event once`, async () => {
    const { client } = faulty({ WatchTable: [afterFirstMessage(fault), refuse, badGateway] });
    const participant = await newTable(client);
    await participant.say("one");
    const states = [];
    const heard = [];

    const options = { fromStart: true, silenceMs: 2_000, onState: (state) => states.push(state) };
    for await (const { events } of participant.watch(options)) {
      heard.push(...chatIn(events));
      if (chatIn(events).includes("one")) await participant.say("two");
      if (chatIn(events).includes("two")) await participant.say("three");
      if (heard.includes("three")) break;
    }

    assert.deepEqual(heard, ["one", "two", "three"]);
    assert.deepEqual(states.slice(0, 4), ["connecting", "live", "reconnecting", "live"]);
  });
}

test("a watch ends quietly when it is aborted, whether live or reconnecting", async () => {
  for (const [WatchTable, last] of [
    [[], "live"],
    [Array(100).fill(refuse), "reconnecting"],
  ]) {
    const participant = await newTable(faulty({ WatchTable }).client);
    const stop = new AbortController();
    const states = [];
    const onState = (state) => (states.push(state), state === last && setTimeout(() => stop.abort()));

    for await (const _ of participant.watch({ signal: stop.signal, onState }));

    assert.deepEqual(states, ["connecting", last]);
  }
});

test("leaving the loop hangs up", async () => {
  let connection;
  const note = (url, init) => ((connection = init.signal), fetch(url, init));
  const participant = await newTable(faulty({ WatchTable: [note] }).client);

  for await (const _ of participant.watch()) break;

  assert.equal(connection.aborted, true);
});

test("a watch throws when its token is revoked", async () => {
  const host = await newTable();
  const guest = await join(host, "Grace");

  await assert.rejects(
    async () => {
      for await (const { view } of guest.watch()) if (view) await host.leaveTable(view.you.playerId);
    },
    { reason: "REMOVED_FROM_TABLE" },
  );
});

test("hints, autopilot, the replay and the rematch", async () => {
  const { host: participant } = await startedTable();
  assert.equal((await participant.getHint()).game.value.culprit.length, 3);
  for (const { id } of (await viewOf(participant)).table.players) await participant.setAutopilot(true, id);
  for await (const { view } of participant.watch()) if (view?.table.status === TableStatus.FINISHED) break;

  assert.ok((await participant.getReplay()).seed);
  const rematch = await participant.rematch();
  assert.equal((await viewOf(participant)).table.rematchTableId, rematch.tableId);
  assert.equal((await viewOf(rematch)).table.status, TableStatus.LOBBY);
});

test("an address without its scheme is refused at once", () => {
  assert.throws(() => new Client("localhost:8080"), /must start with http/);
});
