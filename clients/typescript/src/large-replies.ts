/** The methods whose reply can be hundreds of kB. A WebSocket shows nothing of one until it is whole. */
const LARGE = new Set(["GetReplay", "ListEvents", "ListTables"]);

export const hasLargeReply = (method: string) => LARGE.has(method);

/** A minute carries 900 kB at 128 kbit/s. */
export const LARGE_REPLY_MS = 60_000;
