// Finds the game's object that a wire value stands for.

import type { Wire, WireObject } from "./protocol.js";
import { isWireObject, wireEqual } from "./wire.js";

export function isWireStruct(wire: Wire | undefined): wire is WireObject {
  return isWireObject(wire) && !["$number", "$entity", "$opaque", "$set", "$map"].some((marker) => marker in wire);
}

/** Returns a struct's fields in order of name. It leaves out nulls, which ecsctl may send for absent fields. */
function fieldNames(wire: WireObject): string[] {
  return Object.keys(wire).filter((key) => wire[key] !== null).sort();
}

/**
 * Returns a text that equal values share. A reference counts as its id, since a value that is
 * encoded apart from its component has no declared type.
 */
export function fingerprint(wire: Wire): string {
  if (Array.isArray(wire)) {
    return `[${wire.map(fingerprint).join()}]`;
  }
  if (!isWireObject(wire)) {
    return JSON.stringify(wire);
  }
  if (Array.isArray(wire.$set)) {
    return fingerprint(wire.$set);
  }
  if (typeof wire.$entity === "string") {
    return /^-?\d+$/.test(wire.$entity) ? wire.$entity : JSON.stringify(wire.$entity);
  }
  return `{${fieldNames(wire).map((key) => `${JSON.stringify(key)}:${fingerprint(wire[key]!)}`).join()}}`;
}

/** Reports whether each struct has every field to which the other gives a value. */
export function haveSameFields(a: WireObject, b: WireObject): boolean {
  return fieldNames(a).every((key) => key in b) && fieldNames(b).every((key) => key in a);
}

/** Counts the equal fields of two structs. It returns -1 unless they have the same fields. */
export function likeness(a: Wire, b: Wire): number {
  if (!isWireStruct(a) || !isWireStruct(b) || !haveSameFields(a, b)) {
    return -1;
  }
  return Object.keys(a).filter((key) => wireEqual(a[key], b[key])).length;
}

/** How many candidates are compared with a value that none of them equals. */
const maxCompared = 128;

/** Objects that a wire value may stand for. They are encoded only when one is first looked for. */
export class Candidates {
  private wires: Map<object, Wire> | undefined;
  private readonly byFingerprint = new Map<string, object[]>();

  /** `list` returns the objects. Of two that fit equally well, the earlier one is chosen. */
  constructor(
    private readonly list: () => Iterable<object>,
    private readonly encode: (object: object) => Wire,
  ) {}

  /** Returns an object that has this value now. It is then no longer a candidate. */
  takeEqual(wire: Wire): object | undefined {
    const wires = this.encoded();
    const equal = wires.size > 0 ? this.byFingerprint.get(fingerprint(wire)) : undefined;
    return this.take(equal?.find((object) => wires.has(object)));
  }

  /** Is like `findAlike`, but the object is then no longer a candidate. */
  takeAlike(wire: Wire): object | undefined {
    return this.take(this.findAlike(wire));
  }

  /** Returns the object that has the same fields as a struct, and the most equal values. */
  findAlike(wire: Wire): object | undefined {
    let best: object | undefined;
    let bestScore = -1;
    let compared = 0;
    for (const [object, candidate] of this.encoded()) {
      const score = likeness(candidate, wire);
      if (score > bestScore) {
        best = object;
        bestScore = score;
      }
      if (++compared === maxCompared) {
        break;
      }
    }
    return best;
  }

  private take(object: object | undefined): object | undefined {
    if (object !== undefined) {
      this.encoded().delete(object);
    }
    return object;
  }

  private encoded(): Map<object, Wire> {
    if (this.wires === undefined) {
      this.wires = new Map(Array.from(this.list(), (object) => [object, this.encode(object)]));
      for (const [object, wire] of this.wires) {
        const key = fingerprint(wire);
        const equal = this.byFingerprint.get(key) ?? [];
        equal.push(object);
        this.byFingerprint.set(key, equal);
      }
    }
    return this.wires;
  }
}
