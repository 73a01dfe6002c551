import { param, viewRoute } from '@/app/api/view-route';
import { certificateDetails } from '@/lib/pki/details';
import { currentScanner } from '@/server/scanner/current';

export const GET = viewRoute({ sha256: param.sha256 }, (_, { sha256 }) => {
  const der = currentScanner().certificateDer(sha256);
  return der && certificateDetails(der);
});
