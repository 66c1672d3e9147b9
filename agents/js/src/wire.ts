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
 * Reports whether a value is a struct of primitives that still equals its wire form. It allocates
 * nothing, and so spares most unchanged rows their encoding. False means only that it cannot tell.
 */
export function isUnchanged(value: unknown, wire: Wire | undefined): boolean {
  if (typeof value !== "object" || value === null || !isWireObject(wire)) {
    return value === wire;
  }
  let fields = 0;
  try {
    for (const key in wire) {
      if ((value as Record<string, unknown>)[key] !== wire[key]) {
        return false;
      }
      fields++;
    }
    for (const key in value) {
      if (wire[key] === undefined) {
        return false;
      }
    }
  } catch {
    return false; // A getter has thrown, which the encoder reports.
  }
  return fields > 0;
}

/** Returns the declared type of one field. */
export function fieldType(type: Declaration | undefined, key: string): Declaration | undefined {
  return typeof type === "object" && type !== null ? (type as Record<string, Declaration>)[key] : undefined;
}

/** Returns the declared type of a list's items. */
export function itemType(type: Declaration | undefined): Declaration | undefined {
  return fieldType(type, "0");
}
