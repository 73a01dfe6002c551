/** The present of every certificate, object and scan that a test makes, so that none depends on how long the run has taken. */
export const NOW = Date.now();
