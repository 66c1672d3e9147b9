// Helpers for values in their wire form.

import type { Declaration, Wire, WireObject } from "./protocol.js";

export function isWireObject(wire: Wire | undefined): wire is WireObject {
  return typeof wire === "object" && wire !== null && !Array.isArray(wire);
}

/** Doubles a leading "$", so that a field is not taken for a marker such as "$entity". */
export function escapeKey(key: string): string {
  return key.startsWith("$") ? "$" + key : key;
}

export function unescapeKey(key: string): string {
  return key.startsWith("$") ? key.slice(1) : key;
}

export function wireEqual(a: Wire | undefined, b: Wire | undefined): boolean {
  if (a === b) {
    return true;
  }
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => wireEqual(item, b[i]));
  }
  if (!isWireObject(a) || !isWireObject(b)) {
    return false;
  }
  for (const key in a) {
    if (!wireEqual(a[key], b[key])) {
      return false;
    }
  }
  for (const key in b) {
    if (a[key] === undefined) {
      return false;
    }
  }
  return true;
}

/**
 * Encodes a struct of primitives that has the same fields as its last wire form, which spares most
 * rows the encoder. It returns `last` itself if nothing has changed, and undefined if it cannot tell.
 */
export function encodeFlat(value: unknown, last: Wire | undefined): Wire | undefined {
  if (typeof value !== "object" || value === null || !isWireObject(last)) {
    return value === last ? last : undefined;
  }
  let wire = last;
  let fields = 0;
  try {
    for (const key in value) {
      const field = (value as Record<string, unknown>)[key];
      const old = last[key];
      if (old === undefined) {
        return undefined;
      }
      if (field !== old) {
        if (typeof field !== "number" || typeof old !== "number" || !Number.isFinite(field)) {
          return undefined;
        }
        if (wire === last) {
          wire = { ...last };
        }
        wire[key] = field;
      }
      fields++;
    }
  } catch {
    return undefined; // A getter has thrown, which the encoder reports.
  }
  return fields > 0 && fields === countKeys(last) ? wire : undefined;
}

function countKeys(wire: WireObject): number {
  let count = 0;
  for (const key in wire) {
    count += wire[key] === undefined ? 0 : 1;
  }
  return count;
}

/** Returns the declared type of one field. */
export function fieldType(type: Declaration | undefined, key: string): Declaration | undefined {
  return typeof type === "object" && type !== null ? (type as Record<string, Declaration>)[key] : undefined;
}

/** Returns the declared type of a list's items. */
export function itemType(type: Declaration | undefined): Declaration | undefined {
  return fieldType(type, "0");
}
