import clsx from 'clsx';
import type { ReactNode } from 'react';
import { partsOfName } from '@/lib/text/fit';

const DATE_OR_FLAG = /((?<!\S)(?:\d{4}-\d\d-\d\d|--[a-z][a-z-]{1,22})(?![\w-]))/;

/** Keeps each date and flag on one line. A browser would break it at a hyphen, and in proportional type two look like a dash. */
export const Unbroken = ({ text }: { text: string }): ReactNode =>
  text.split(DATE_OR_FLAG).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className={clsx('whitespace-nowrap', part.startsWith('--') && 'name')}>
        {part}
      </span>
    ),
  );

/** Lets a name wrap between its parts before it wraps inside one. */
export const Breakable = ({ text }: { text: string }): ReactNode =>
  partsOfName(text).map((part, index) => (index === 0 ? part : [<wbr key={index} />, part]));
