import { fromBinary } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { DurationSchema, durationMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import type { ErrorReason } from "../gen/facedown/v1/errors_pb.js";

/** A reason from errors.proto, such as "TABLE_FULL". A newer server may send others. */
export type Reason = Exclude<keyof typeof ErrorReason, "UNSPECIFIED">;

/** Any failed call. */
export class FacedownError extends Error {
  override name = "FacedownError";

  constructor(
    message: string,
    readonly code: Code,
    /** Why the server refused. Unset if the answer did not come from Facedown, or none came. */
    readonly reason?: Reason,
    /** How long to wait, where waiting helps. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** The server or its store stayed out of reach. The call may have taken effect. */
export class UnavailableError extends FacedownError {
  override name = "UnavailableError";
}

// A failed fetch arrives as Unknown, and a gateway's 502, 503 or 504 as Unavailable.
const UNREACHED = [Code.Unknown, Code.Unavailable, Code.DeadlineExceeded, Code.Canceled];

export function toFacedownError(thrown: unknown): FacedownError {
  if (thrown instanceof FacedownError) return thrown;
  const failure = ConnectError.from(thrown);
  const reason = firstField(detail(failure, "google.rpc.ErrorInfo"));
  const delay = firstField(detail(failure, "google.rpc.RetryInfo"));
  const error = new (UNREACHED.includes(failure.code) ? UnavailableError : FacedownError)(
    failure.rawMessage,
    failure.code,
    reason && (new TextDecoder().decode(reason) as Reason),
    delay && durationMs(fromBinary(DurationSchema, delay)),
  );
  if (failure.cause !== undefined) error.cause = failure.cause;
  return error;
}

function detail(failure: ConnectError, type: string): Uint8Array | undefined {
  for (const found of failure.details) {
    if ("type" in found && found.type === type) return found.value;
  }
  return undefined;
}

/** ErrorInfo.reason and RetryInfo.retry_delay are both field 1, which spares us google.rpc's stubs. */
function firstField(message: Uint8Array | undefined): Uint8Array | undefined {
  const reader = new BinaryReader(message ?? new Uint8Array());
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === 1 && type === WireType.LengthDelimited) return reader.bytes();
    reader.skip(type, number);
  }
  return undefined;
}
