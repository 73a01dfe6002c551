import { randomBytes } from 'node:crypto';
import { evaluate, findCertificate } from '@/lib/evaluate';
import { catalog } from '@/lib/integrations';
import type { Pin } from '@/lib/model/history';
import type { Posture } from '@/lib/posture';
import { postureFromText, postureToText } from '@/lib/posture/long-lists';
import type { Snapshot } from '@/lib/snapshot/document';
import { readSnapshot } from '@/lib/snapshot/read';
import { writeSnapshot } from '@/lib/snapshot/write';
import { isoTime } from '@/lib/text/time';
import { overview } from '@/lib/views/overview';
import type { ScanStatus } from '@/lib/views/status';
import { version } from '@/package.json';
import { openJq } from '@/server/jq';
import { ScanError } from '@/server/scan-error';
import type { Scan } from '@/server/scanner/interfaces';
import { answerLeaving, answerRotation } from '@/server/scanner/rotation';
import { packed, unpacked, type Database } from './database';

export const MOST_PINS = 50;

const HAS_NO_OBJECTS =
  "This needs the cluster's objects. The pin has only its last known posture, since its API server was away when it was made.";

const jq = openJq();

export interface Present {
  posture: Posture;
  status: ScanStatus;
  snapshot: Snapshot;
}

/** The posture is kept beside its snapshot, so that a release with other rules still shows what was pinned. */
export function addPin(database: Database, { posture, status, snapshot }: Present, note: string): Pin | 'full' {
  const { status: headline, severities } = overview(posture);
  const pin: Pin = {
    id: randomBytes(6).toString('hex'),
    note,
    pinnedAt: isoTime(Date.now()),
    sentence: headline.sentence,
    clusters: posture.clusters.map(({ name }) => name),
    severities,
  };
  const frozen: ScanStatus = { ...status, progress: undefined };
  const blobs = [postureToText(posture), writeSnapshot(snapshot, version)].map(packed);
  return database.write(() => {
    if (listPins(database).length >= MOST_PINS) return 'full';
    database.run(
      'INSERT INTO pins VALUES (?, ?, ?, ?, ?)',
      pin.id,
      JSON.stringify(pin),
      JSON.stringify(frozen),
      ...blobs,
    );
    return pin;
  });
}

export const listPins = (database: Database): Pin[] =>
  database.all<{ pin: string }>('SELECT pin FROM pins ORDER BY rowid DESC').map(({ pin }) => JSON.parse(pin));

export const hasPin = (database: Database, id: string): boolean =>
  database.one('SELECT 1 FROM pins WHERE id = ?', id) !== undefined;

export const removePin = (database: Database, id: string): boolean =>
  database.write(() => database.run('DELETE FROM pins WHERE id = ?', id) > 0);

/** A pin, answering as the scanner does. Its snapshot is opened only for another date, a plan or a certificate's bytes. */
export function openPin(database: Database, id: string): Scan | undefined {
  const sql = 'SELECT pin, status, posture, snapshot FROM pins WHERE id = ?';
  const row = database.one<{ pin: string; status: string; posture: ArrayBuffer; snapshot: ArrayBuffer }>(sql, id);
  if (!row) return undefined;
  const status: ScanStatus = { ...JSON.parse(row.status), pin: JSON.parse(row.pin) };
  const posture = postureFromText(unpacked(row.posture));
  let snapshot: Snapshot | undefined;
  let projected: { at: number; posture: Posture } | undefined;
  const opened = (): Snapshot => {
    if (status.awaitsServer) throw new ScanError(HAS_NO_OBJECTS);
    return (snapshot ??= readSnapshot(unpacked(row.snapshot), catalog));
  };
  const openedAt = (at: number): Snapshot => ({ ...opened(), evaluation: { ...opened().evaluation, at, jq } });
  const project = (at: number): Posture => {
    const result = evaluate({ ...opened().evaluation, at, jq, listsHoldings: true });
    return { ...result, gaps: [...opened().gaps, ...result.gaps] };
  };
  return {
    status: () => status,
    posture(at) {
      if (at === undefined) return posture;
      if (projected?.at !== at) projected = { at, posture: project(at) };
      return projected.posture;
    },
    certificateDer: (sha256) => findCertificate(opened().evaluation, sha256)?.der,
    rotation: (request, at = opened().evaluation.at) => answerRotation(openedAt(at), request),
    leaving: (sha256, at) => (status.awaitsServer ? [] : answerLeaving(openedAt(at), sha256)),
  };
}
