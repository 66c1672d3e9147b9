import type { Store } from "../adapter.js";

/** One relation of a library that has them. */
export interface Relation {
  entities(): readonly number[];
  targets(id: number): readonly number[];
  link(id: number, target: number): void;
  unlink(id: number, target: number): void;
}

/** Presents a relation as a component that lists its targets. An entity with none lacks it. */
export function targetsStore(relation: Relation): Store<number> {
  function get(id: number): number[] | undefined {
    const targets = relation.targets(id);
    return targets.length > 0 ? [...targets] : undefined;
  }

  function set(id: number, wanted: number[]): void {
    const current = get(id) ?? [];
    current.filter((target) => !wanted.includes(target)).forEach((target) => relation.unlink(id, target));
    wanted.filter((target) => !current.includes(target)).forEach((target) => relation.link(id, target));
  }

  return {
    type: ["entity"],
    copies: true,
    forEach: (visit) => relation.entities().forEach((id) => visit(get(id), id)),
    get,
    set,
    remove: (id) => set(id, []),
  };
}
