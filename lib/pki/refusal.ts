/** Go's parser stops here. Ours notes the first such reason and reads on. */
class Refusal extends Error {}

export function refuse(reason: string): never {
  throw new Refusal(`x509: ${reason}`);
}

export function required<Value>(value: Value | undefined, reason: string): Value {
  return value ?? refuse(reason);
}

/** Collects the first reason for which Go would refuse a certificate. */
export class Refusals {
  first: string | undefined;

  note(reason: string): void {
    this.first ??= `x509: ${reason}`;
  }

  /** Runs one step of parsing, giving `undefined` if the step refuses. */
  attempt<Value>(step: () => Value): Value | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.first ??= error.message;
      return undefined;
    }
  }
}
