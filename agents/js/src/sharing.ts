import type { Adapter } from "./adapter.js";
import type { Encoder } from "./encoder.js";

/**
 * Counts the places in the world's components that hold each object. It does not look inside opaque
 * values, because a mesh that holds an entity's position is meant to follow an edit of it.
 */
export function countHolders(adapter: Adapter, encoder: Encoder): Map<object, number> {
  const counts = new Map<object, number>();
  for (const store of adapter.stores().values()) {
    store.forEach((value) => {
      encoder.encode(value);
      for (const object of encoder.objects) {
        counts.set(object, (counts.get(object) ?? 0) + 1);
      }
    });
  }
  return counts;
}
