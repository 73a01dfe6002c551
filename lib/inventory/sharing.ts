import { hash } from 'node:crypto';
import { WeakCache } from '@/lib/weak-cache';

const known = new WeakCache<object>();

const byHash = (_: string, value: unknown): unknown =>
  typeof value === 'object' && value !== null && 'sha256' in value && 'der' in value ? value.sha256 : value;

/** One copy of equal values, for as long as anything holds it. Nothing that intake keeps is changed afterwards. */
export function shared<T extends object | undefined>(value: T): T {
  return value && (known.obtain(hash('sha256', JSON.stringify(value, byHash), 'base64'), () => value) as T);
}
