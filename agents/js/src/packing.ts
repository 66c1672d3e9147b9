// Writing a fraction as decimal text is the largest cost of a scan, so many rows of numbers travel as bytes.

import type { ComponentChanges, Wire } from "./protocol.js";
import { isNode } from "./transport.js";
import { isWireObject } from "./wire.js";

/** The fewest rows that are worth packing. */
const minRows = 64;

/** Replaces `values` with `fields` and `numbers`, if every value is a struct of the same numeric fields. */
export function pack(rows: ComponentChanges): void {
  const [first] = rows.values;
  if (rows.values.length < minRows || !isWireObject(first)) {
    return;
  }
  const fields = Object.keys(first);
  if (fields.length === 0 || fields.some((field) => field.startsWith("$"))) {
    return;
  }
  const bytes = bytesOf(rows.values, fields);
  const numbers = bytes && toBase64(bytes);
  if (numbers !== undefined) {
    Object.assign(rows, { fields, numbers, values: [] });
  }
}

function bytesOf(values: Wire[], fields: string[]): Uint8Array | undefined {
  const view = new DataView(new ArrayBuffer(8 * values.length * fields.length));
  let offset = 0;
  for (const value of values) {
    if (!isWireObject(value)) {
      return undefined;
    }
    let count = 0;
    for (const key in value) {
      const number = value[key];
      if (key !== fields[count++] || typeof number !== "number") {
        return undefined;
      }
      view.setFloat64(offset, number + 0, true); // JSON has no -0, and adding 0 removes it here too.
      offset += 8;
    }
    if (count !== fields.length) {
      return undefined;
    }
  }
  return new Uint8Array(view.buffer);
}

/** Returns undefined in a browser that has no fast way to do it. */
function toBase64(bytes: Uint8Array & { toBase64?(): string }): string | undefined {
  return isNode() ? process.getBuiltinModule("node:buffer").Buffer.from(bytes.buffer).toString("base64") : bytes.toBase64?.();
}
