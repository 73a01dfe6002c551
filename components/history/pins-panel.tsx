import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { Panel } from '@/components/ui/panel';
import { Popover } from '@/components/ui/popover';
import { Loaded } from '@/components/ui/states';
import type { Pin } from '@/lib/model/history';
import { withQuery } from '@/lib/model/paths';
import { count, figure, listOf } from '@/lib/text/words';
import { Moment } from './event-parts';
import { useRemovePin } from './use-pins';

function RemoveButton({ pin }: { pin: Pin }): ReactNode {
  const { mutate, isPending, error } = useRemovePin();
  const trigger = <Button variant="ghost" icon={Trash2} aria-label="Remove this pin" className="-my-1 print:hidden" />;
  return (
    <Popover label="Remove this pin" align="end" trigger={trigger}>
      <div className="w-72 space-y-3">
        <p>Every link to this pin will stop working. It cannot be brought back.</p>
        <Button variant="solid" disabled={isPending} onClick={() => mutate(pin.id)}>
          Remove for good
        </Button>
        {error && (
          <p role="alert" className="wrap-anywhere text-bad">
            {error.message}
          </p>
        )}
      </div>
    </Popover>
  );
}

function PinItem({ pin }: { pin: Pin }): ReactNode {
  const { id, note, pinnedAt, sentence, severities, clusters } = pin;
  return (
    <li className="flex items-start gap-4 py-2 pr-2 pl-4">
      <div className="flex min-w-0 flex-1 flex-wrap gap-x-4 wrap-anywhere">
        <Moment time={pinnedAt} />
        <Link href={withQuery('/', { pin: id })} live className="link font-medium">
          {note || `Pin ${id}`}
        </Link>
        <p className="text-muted max-lg:w-full lg:ml-auto">
          <span className="name">{listOf(clusters)}</span>: {sentence} {figure(severities.critical)} critical,{' '}
          {count(severities.warning, 'warning')}.
        </p>
      </div>
      <RemoveButton pin={pin} />
    </li>
  );
}

export function PinsPanel({ most }: { most?: number }): ReactNode {
  const query = useApi<Pin[]>('/pins');
  return (
    <Panel title="Pins" note={query.data && most && `${query.data.length} of at most ${most}`} flush>
      <Loaded query={query}>
        {(pins) =>
          pins.length > 0 ? (
            <ul className="divide-y">
              {pins.map((pin) => (
                <PinItem key={pin.id} pin={pin} />
              ))}
            </ul>
          ) : (
            <p className="px-4 py-3 text-muted">
              Nothing is pinned. Pin, in the header, freezes every page under a permanent link.
            </p>
          )
        }
      </Loaded>
    </Panel>
  );
}
