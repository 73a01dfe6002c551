import { ClipboardCopy, Link as LinkIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { PagePictureButton } from '@/components/export/page-picture';
import { CopyButton } from '@/components/ui/copy-button';
import { withQuery } from '@/lib/model/paths';
import { findingMarkdown } from '@/lib/text/finding-markdown';
import type { FoundFinding } from '@/lib/views/finding-view';

/** The Markdown speaks of the present scan, so a finding from the history has none. */
export function ShareButtons({ view, isPast }: { view: FoundFinding; isPast: boolean }): ReactNode {
  const { status } = useScanStatus();
  const { at = status?.judgedAt, pin } = useGlobalQuery();
  const url = (): string => location.origin + withQuery(view.finding.href, { at, pin });
  return (
    <>
      <CopyButton icon={LinkIcon} text={url}>
        Copy link
      </CopyButton>
      {status && !isPast && (
        <CopyButton icon={ClipboardCopy} text={() => findingMarkdown(view, status, url())}>
          Copy as Markdown
        </CopyButton>
      )}
      <PagePictureButton name={view.finding.id} />
    </>
  );
}
