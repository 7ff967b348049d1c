import { create, FacedownError, GameInfoSchema, TableStatus } from "facedown-client";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Game } from "../table/game.js";
import { Lobby } from "./lobby.js";
import { usePage } from "../page.js";
import { RoomContext } from "../table/room-context.js";
import { forgetPlace, type Place, placeOf, rememberPlace } from "../storage.js";
import { useTable } from "../table/use-table.js";
import { t } from "../words/index.js";

/** One table, from its lobby to its end. */
export function Room({ place }: { place: Place }) {
  const { client, games, go, complain, attempt } = usePage();
  const participant = useMemo(() => client.resume(place.tableId, place.token), [client]);
  const leaving = useRef(false);
  const { live, connection } = useTable(participant, (error) => {
    const reason = error instanceof FacedownError ? error.reason : undefined;
    if (!leaving.current) complain(reason === "TABLE_NOT_FOUND" ? t.tableGone : error);
    if (reason) exit();
  });
  const { table, you } = live?.view ?? {};

  useEffect(() => {
    if (!table || !you) return;
    rememberPlace({ ...place, gameId: table.gameId, playerName: table.players[you.seat - 1]?.name ?? "" });
  }, [table?.id]);

  // A shared screen has nobody to press a button, so it follows the players to their rematch. One that
  // came after the rematch was opened has no place there, and stays.
  useEffect(() => {
    if (!table?.rematchTableId || you?.seat) return;
    const rematch = client.resume(table.rematchTableId, place.token);
    rematch.getView().then(
      () => go(placeOf(rematch)),
      () => {},
    );
  }, [table?.rematchTableId]);

  useEffect(() => {
    document.title = you?.decision ? `● ${t.yourTurn} · Facedown` : "Facedown";
    return () => void (document.title = "Facedown");
  });

  function exit() {
    forgetPlace(place);
    go();
  }

  async function leave() {
    // A spectator holds nothing to give up.
    if (!you?.seat && !you?.host) return exit();
    if (table?.status === TableStatus.PLAYING && !confirm(t.confirmLeave)) return;
    leaving.current = true;
    if (await attempt(() => participant.leaveTable())) exit();
    else leaving.current = false;
  }

  if (!live || !table || !you) return <h1 class="waiting">{t.connecting}</h1>;
  const game = games.find(({ id }) => id === table.gameId) ?? create(GameInfoSchema, { name: table.gameId });
  return (
    <RoomContext.Provider value={{ ...live, table, you, game, participant, leave }}>
      <div role="status">{connection === "reconnecting" && <p class="offline">{t.reconnecting}</p>}</div>
      {table.status === TableStatus.LOBBY ? <Lobby /> : <Game />}
    </RoomContext.Provider>
  );
}
