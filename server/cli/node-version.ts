/** `engines.node` of package.json: the versions that can `require` an ES module, as @peculiar/x509 needs. */
export function isSupportedNode(version: string): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19);
}
