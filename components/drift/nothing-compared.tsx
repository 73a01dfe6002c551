import type { ReactNode } from 'react';
import { CodeBlock } from '@/components/ui/code-block';
import { Panel } from '@/components/ui/panel';

const WAYS = [
  ['A Git repository, rendered as Argo CD or Flux would', 'trustmap --desired https://git.example.com/deploy.git'],
  ['A folder, a Kustomize overlay or a Helm chart', 'trustmap --desired ./deploy'],
  ['What Argo CD has rendered, with a token in ARGOCD_AUTH_TOKEN', 'trustmap --argocd-url https://argocd.example.com'],
] as const;

export function NothingCompared(): ReactNode {
  return (
    <Panel title="Nothing was compared">
      <div className="max-w-3xl space-y-3">
        <p className="text-muted">
          No object that bears on trust has a Helm release or a last-applied configuration that could be read. That does
          not mean that the cluster is in sync. Start trustmap with one of these:
        </p>
        {WAYS.map(([title, command]) => (
          <div key={title} className="space-y-1">
            <p>{title}</p>
            <CodeBlock code={command} label="command" />
          </div>
        ))}
      </div>
    </Panel>
  );
}
