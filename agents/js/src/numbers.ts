// Most rows that change in every frame are structs of numbers, such as a position. They are compared
// and sent as plain numbers, which spares each row a new object and the conversion to decimal text.

import { type Fields, isObject } from "./adapter.js";
import type { ComponentChanges, Wire, WireObject } from "./protocol.js";
import { isNode } from "./transport.js";
import { isWireObject } from "./wire.js";

/** The fewest rows that are worth sending as bytes. */
const minPackedRows = 64;

/** Returns the names of a struct's fields, if it has some and they are all numbers. */
export function numericFields(wire: Wire): string[] | undefined {
  if (!isWireObject(wire)) {
    return undefined;
  }
  const fields = Object.keys(wire);
  const isNumeric = (field: string): boolean => typeof wire[field] === "number" && !field.startsWith("$");
  return fields.length > 0 && fields.every(isNumeric) ? fields : undefined;
}

/** Returns the struct whose numbers start at an offset. */
export function structOf(fields: readonly string[], numbers: readonly number[], offset: number): Wire {
  const struct: WireObject = {};
  fields.forEach((field, i) => (struct[field] = numbers[offset + i]!));
  return struct;
}

/** Collects the numbers of structs that have the same fields, one row after another. */
export class NumberRows {
  readonly numbers: number[] = [];
  /** The number of rows that have been kept. */
  private count = 0;

  constructor(readonly fields: readonly string[]) {}

  /** Reads a value as the next row. It returns false unless the value has exactly the fields, and they are finite numbers. */
  read(value: unknown): boolean {
    if (!isObject(value)) {
      return false;
    }
    try {
      return this.readFields(value);
    } catch {
      return false; // A getter has thrown, which the encoder reports.
    }
  }

  private readFields(value: Fields): boolean {
    const { fields, numbers } = this;
    const offset = this.count * fields.length;
    let index = 0;
    for (const key in value) {
      const number = value[key];
      if (key !== fields[index] || typeof number !== "number" || !Number.isFinite(number)) {
        return false;
      }
      numbers[offset + index] = number + 0; // JSON has no -0, and adding 0 removes it here too.
      index++;
    }
    return index === fields.length;
  }

  /** Reports whether the row that was just read has the numbers with which `other` starts. */
  matches(other: readonly number[]): boolean {
    const width = this.fields.length;
    for (let i = 0; i < width; i++) {
      if (this.numbers[this.count * width + i] !== other[i]) {
        return false;
      }
    }
    return true;
  }

  /** Keeps the row that was just read. */
  keep(): void {
    this.count++;
  }

  /** Returns the kept rows as structs. */
  toValues(): Wire[] {
    return Array.from({ length: this.count }, (_, row) => structOf(this.fields, this.numbers, row * this.fields.length));
  }

  /** Returns the kept rows in the form that is cheapest to send. */
  toWire(): Pick<ComponentChanges, "values" | "fields" | "numbers"> {
    const numbers = this.count >= minPackedRows ? toBase64(this.toBytes()) : undefined;
    return numbers === undefined ? { values: this.toValues() } : { values: [], fields: [...this.fields], numbers };
  }

  private toBytes(): Uint8Array {
    const length = this.count * this.fields.length;
    const view = new DataView(new ArrayBuffer(8 * length));
    for (let i = 0; i < length; i++) {
      view.setFloat64(8 * i, this.numbers[i]!, true);
    }
    return new Uint8Array(view.buffer);
  }
}

/** Returns undefined in a browser that has no fast way to do it. */
function toBase64(bytes: Uint8Array & { toBase64?(): string }): string | undefined {
  return isNode() ? process.getBuiltinModule("node:buffer").Buffer.from(bytes.buffer).toString("base64") : bytes.toBase64?.();
}
