// Reads and writes a component that is an array indexed by entity, or an object of such arrays.

import { type Fields, isObject } from "../adapter.js";
import { type TypedArray, isTypedArray } from "../encoder.js";
import type { Declaration } from "../protocol.js";

function isColumn(value: unknown): value is unknown[] | TypedArray {
  return Array.isArray(value) || isTypedArray(value);
}

function isFloatArray(column: TypedArray): boolean {
  return column instanceof Float32Array || column instanceof Float64Array;
}

/** Returns the keys of the columns, and of the groups of columns, in a component. */
function columnKeys(component: object): string[] {
  return Object.keys(component).filter((key) => isObject((component as Fields)[key]));
}

/** Returns the type of a component, as far as its typed arrays show it. */
export function columnType(component: object): Declaration {
  if (isTypedArray(component)) {
    const isReference = Object.getOwnPropertySymbols(component).some(
      (symbol) => symbol.description === "isEidType" && Reflect.get(component, symbol) === true,
    );
    if (isReference) {
      return "entity";
    }
    return isFloatArray(component) ? "float" : "int";
  }
  if (Array.isArray(component)) {
    return null;
  }
  const fields: Record<string, Declaration> = {};
  for (const key of columnKeys(component)) {
    fields[key] = columnType((component as Fields)[key] as object);
  }
  return fields;
}

/** Returns a function that reads an entity's value. It finds the component's columns once, and not for each entity. */
export function columnReader(component: object): (id: number) => unknown {
  if (component instanceof Float32Array) {
    return (id) => shortest(component[id] ?? NaN);
  }
  if (isColumn(component)) {
    return (id) => component[id] ?? null;
  }
  const readers = columnKeys(component).map((key) => ({ key, read: columnReader((component as Fields)[key] as object) }));
  return (id) => {
    const value: Fields = {};
    for (const { key, read } of readers) {
      value[key] = read(id);
    }
    return value;
  };
}

/** Returns a short decimal that stands for the same float32, such as 0.1 for 0.10000000149. */
function shortest(value: number): number {
  const rounded = Math.round(value * 1e4) / 1e4;
  return Math.fround(rounded) === value ? rounded : value;
}

/** Writes every field, since a reused slot holds old values. It writes nothing if one does not fit. */
export function writeColumns(component: object, id: number, value: unknown): void {
  const assignments: (() => void)[] = [];
  planWrites(component, id, value, assignments);
  assignments.forEach((assign) => assign());
}

function planWrites(component: object, id: number, value: unknown, assignments: (() => void)[]): void {
  if (isTypedArray(component)) {
    const number = Number(value ?? 0);
    if (id >= component.length) {
      throw new Error(`the component's arrays end before the entity ${id}`);
    }
    const stored = (component.constructor as Int32ArrayConstructor).of(number)[0];
    if (!isFloatArray(component) && stored !== number) {
      throw new Error(`${number} does not fit in a ${component.constructor.name}`);
    }
    assignments.push(() => (component[id] = number));
  } else if (Array.isArray(component)) {
    const slot: unknown = component[id];
    if (isTypedArray(slot) && isColumn(value)) {
      // A typed array in a slot is a view of a larger buffer, so it must not be replaced.
      if (value.length !== slot.length) {
        throw new Error(`the array holds ${slot.length} numbers, and cannot be given ${value.length}`);
      }
      assignments.push(() => slot.set(value as number[]));
    } else {
      assignments.push(() => (component[id] = value ?? undefined));
    }
  } else {
    for (const key of columnKeys(component)) {
      planWrites((component as Fields)[key] as object, id, isObject(value) ? value[key] : undefined, assignments);
    }
  }
}
