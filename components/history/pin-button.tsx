'use client';

import { Pin } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useRef, useState, type FormEvent, type ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { UNDOABLE } from '@/components/data/use-filters';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/inputs';
import { Popover } from '@/components/ui/popover';
import { LONGEST_PIN_NOTE } from '@/lib/model/history';
import { useAddPin } from './use-pins';

function PinForm(): ReactNode {
  const [, setPin] = useQueryState('pin', UNDOABLE);
  const [note, setNote] = useState('');
  const { mutate, isPending, error } = useAddPin();
  // The second click of a double one can come before the button is disabled, or after the answer.
  const isSent = useRef(false);
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (isSent.current) return;
    isSent.current = true;
    mutate(note, { onSuccess: ({ id }) => void setPin(id), onError: () => (isSent.current = false) });
  };
  return (
    <form className="w-80 max-w-full space-y-3" onSubmit={submit}>
      <p className="text-muted">Freeze every page as it is now, under a link that lasts until you remove the pin.</p>
      <div className="flex items-center gap-2">
        <Input
          aria-label="Note"
          placeholder="Note, such as an incident number"
          maxLength={LONGEST_PIN_NOTE}
          value={note}
          onChange={(event) => setNote(event.target.value)}
          className="min-w-0 flex-1"
        />
        <Button type="submit" variant="solid" disabled={isPending}>
          Pin now
        </Button>
      </div>
      {error && (
        <p role="alert" className="wrap-anywhere text-bad">
          {error.message}
        </p>
      )}
    </form>
  );
}

export function PinButton(): ReactNode {
  const { status, lost } = useScanStatus();
  if (useGlobalQuery().pin) return null;
  const trigger = (
    <Button variant="ghost" icon={Pin} disabled={lost || !status?.revision}>
      Pin
    </Button>
  );
  return (
    <Popover label="Pin the present posture" align="end" trigger={trigger}>
      <PinForm />
    </Popover>
  );
}
