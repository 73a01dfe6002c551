/** Something that could not be read. */
export interface Gap {
  cluster: string;
  /** A kind, an object or a file. */
  resource: string;
  reason: string;
}

/** Its whole cluster could not be read. */
export const isUnread = ({ resource }: Pick<Gap, 'resource'>): boolean => resource === 'everything';

export interface Origin {
  type: 'live' | 'files' | 'demo';
  /** The API server's URL, or the paths that were read. */
  description: string;
  /** The kubeconfig context that commands in fixes should name. */
  context?: string;
  /** What `--from` was given. */
  paths?: readonly string[];
  /** Set when the objects are what a GitOps repository renders to. */
  isRepository?: true;
  /** When this run of the demo made its certificates. */
  madeAt?: string;
}
