// X509_NAME_hash_ex (crypto/x509/x509_cmp.c), over the encoding that x509_name_canon makes (x_name.c).
import { hash } from 'node:crypto';
import type { Name } from '@/lib/pki/certificate';
import { SEQUENCE, SET, type Der } from '@/lib/pki/der';
import { element, sequence } from '@/lib/pki/write-der';
import { memoize } from '@/lib/weak-cache';
import { canonicalText, decodeName, UTF8_STRING } from './canonical-name';

function encodeAttribute(attribute: Der): Buffer {
  const [id, value] = [attribute.any(), attribute.any()];
  if (!id || !value) return attribute.encoded;
  const text = canonicalText(value);
  return sequence(id.encoded, text === undefined ? value.encoded : element(UTF8_STRING, text));
}

/** What `openssl x509 -subject_hash` prints for a certificate with this subject. */
export const subjectHash = memoize((name: Name): string => {
  const parts = Array.from(decodeName(name)?.each(SET) ?? [], (part) =>
    element(SET, ...Array.from(part.each(SEQUENCE), encodeAttribute).sort(Buffer.compare)),
  );
  return hash('sha1', Buffer.concat(parts), 'buffer').readUInt32LE().toString(16).padStart(8, '0');
});
