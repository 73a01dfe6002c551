// The worker's side: it tells of every change, and answers what takes the inventory or the history store.
import type { Posture } from '@/lib/posture';
import { SECOND } from '@/lib/text/time';
import type { History } from '@/server/history/history';
import type { Scan } from '@/server/scanner/interfaces';
import type { LastKnown } from '@/server/scanner/last-known';
import type { Scanner } from '@/server/scanner/scanner';
import type { PinId, ScannerCalls, WorkerEvents } from './calls';
import { piecesOf } from './delta';

const HEARTBEAT = 2 * SECOND;

export function publish(scanner: LastKnown, events: WorkerEvents): void {
  let sent: Posture | undefined;
  function send(): void {
    const posture = scanner.posture();
    if (posture && posture !== sent) for (const piece of piecesOf(posture, sent)) events.piece(piece);
    sent = posture;
    events.changed(scanner.status(), scanner.freshness());
  }
  scanner.subscribe(send);
  send();
  setInterval(() => events.alive(scanner.freshness()), HEARTBEAT).unref();
}

export function callsOn(scanner: Scanner, shown: LastKnown, history: History): ScannerCalls {
  const scanOf = (pin: PinId): Scan | undefined => (pin === undefined ? shown : history.pinned(pin));
  function withPosture<T>(pin: PinId, look: (posture: Posture) => T): T | undefined {
    const posture = pin === undefined ? (shown.posture() ?? scanner.unread()) : history.pinned(pin)?.posture();
    return posture && look(posture);
  }
  return {
    rescan: () => scanner.rescan(),
    probe: (connection) => scanner.probe(connection),
    askScan(pin, method, args) {
      const scan = scanOf(pin);
      return scan && Reflect.apply(scan[method], scan, args);
    },
    events: (pin, query) => withPosture(pin, (posture) => history.events(posture, query)),
    review: (pin, query) => withPosture(pin, (posture) => history.review(posture, query)),
    historyOfFinding: (pin, query) => withPosture(pin, (posture) => history.ofFinding(posture, query)),
    historyOfCertificate: (pin, sha256) => withPosture(pin, (posture) => history.ofCertificate(posture, sha256)),
    historyState: () => history.state(),
    pins: () => history.pins(),
    pin: (note) => history.pin(note, shown),
    unpin: (id) => history.unpin(id),
  };
}
