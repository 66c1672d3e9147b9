/**
 * Labels the values that cannot travel, so that an undo can put the same value back. It does not keep
 * objects alive: a row's history does that, for those that the row has lately held.
 */
export class Opaques {
  private readonly labels = new WeakMap<object, string>();
  private readonly values = new Map<string, WeakRef<object>>();
  private readonly collected = new FinalizationRegistry<string>((label) => this.values.delete(label));
  private readonly symbolLabels = new Map<symbol, string>();
  private count = 0;

  /** Returns a label such as "HTMLCanvasElement #3". */
  label(value: object): string {
    let label = this.labels.get(value);
    if (label === undefined) {
      label = `${describe(value)} #${++this.count}`;
      this.labels.set(value, label);
      this.values.set(label, new WeakRef(value));
      this.collected.register(value, label);
    }
    return label;
  }

  labelPrimitive(value: bigint | symbol): string {
    if (typeof value === "bigint") {
      return `${value}n`;
    }
    const label = this.symbolLabels.get(value) ?? `${value.toString()} #${++this.count}`;
    this.symbolLabels.set(value, label);
    return label;
  }

  /** Returns the value that has a label, or throws if it is gone. */
  value(label: string): unknown {
    if (/^-?\d+n$/.test(label)) {
      return BigInt(label.slice(0, -1));
    }
    const value = this.values.get(label)?.deref() ?? [...this.symbolLabels].find(([, text]) => text === label)?.[0];
    if (value === undefined) {
      throw new Error(`${label} no longer exists, so it cannot be put back`);
    }
    return value;
  }
}

function describe(value: object): string {
  if (typeof value === "function") {
    return `function ${value.name}`.trim();
  }
  const prototype = Object.getPrototypeOf(value) as { constructor?: { name?: string } } | null;
  return prototype?.constructor?.name ?? "Object";
}
