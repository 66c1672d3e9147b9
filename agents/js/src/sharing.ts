import { type Adapter, type EntityId, isObject } from "./adapter.js";
import { maxDepth } from "./encoder.js";

/** Returns the objects that the components of more than one entity hold. */
export function findShared(adapter: Adapter): Set<object> {
  const owners = new Map<object, EntityId>();
  const shared = new Set<object>();

  function visit(value: unknown, id: EntityId, depth: number): void {
    if (!isObject(value) || depth >= maxDepth || adapter.references?.idOf(value) !== undefined) {
      return;
    }
    const owner = owners.get(value);
    if (owner !== undefined) {
      if (owner !== id) {
        shared.add(value);
      }
      return;
    }
    owners.set(value, id);
    if (ArrayBuffer.isView(value)) {
      return;
    }
    for (const part of partsOf(value)) {
      visit(part, id, depth + 1);
    }
  }

  for (const store of adapter.stores().values()) {
    store.forEach((value, id) => visit(value, id, 0));
  }
  return shared;
}

function partsOf(value: object): Iterable<unknown> {
  try {
    return value instanceof Map || value instanceof Set ? value.values() : Object.values(value);
  } catch {
    return []; // A getter has thrown. The encoder shows such a value as opaque, so it is never edited.
  }
}
