import { param, viewRoute } from '@/app/api/view-route';
import { currentHistory } from '@/server/history/current';

export const GET = viewRoute(
  { sha256: param.sha256 },
  (posture, { sha256 }) => currentHistory().ofCertificate(posture, sha256) ?? { sha256, replacements: [] },
);
