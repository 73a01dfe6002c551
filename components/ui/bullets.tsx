import type { ReactNode } from 'react';
import { Prose } from './prose';

/** Takes sentences in which names stand in backticks, or `<li>` children. */
export function Bullets({ texts = [], children }: { texts?: readonly string[]; children?: ReactNode }): ReactNode {
  return (
    <ul className="list-disc space-y-1 pl-4 wrap-anywhere marker:text-line-strong">
      {texts.map((text) => (
        <li key={text}>
          <Prose text={text} />
        </li>
      ))}
      {children}
    </ul>
  );
}
