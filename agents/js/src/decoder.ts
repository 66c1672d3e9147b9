import { type Fields, isObject } from "./adapter.js";
import { isTypedArray } from "./encoder.js";
import type { Opaques } from "./opaques.js";
import type { Declaration, Wire, WireObject } from "./protocol.js";
import { fieldType, isWireObject, itemType, unescapeKey, wireEqual } from "./wire.js";

/** What a decoder needs to know of the world. */
export interface DecodeContext {
  readonly opaques: Opaques;
  /** Returns the game's form of a reference. `asId` is set where the game has declared an id. */
  reference(id: string, asId: boolean): unknown;
  /** Reports whether several entities hold an object. */
  isShared(value: object): boolean;
}

/** Converts values from their wire form to the game's. */
export class Decoder {
  constructor(private readonly context: DecodeContext) {}

  /** Returns a new value. `model` is a value of the same component, whose classes it takes. */
  create(wire: Wire, model: unknown, type?: Declaration): unknown {
    if (Array.isArray(wire)) {
      return this.createList(wire, model, itemType(type));
    }
    if (!isWireObject(wire)) {
      return wire;
    }
    if (typeof wire.$number === "string") {
      return Number(wire.$number);
    }
    if (typeof wire.$entity === "string") {
      return this.context.reference(wire.$entity, type === "entity");
    }
    if (typeof wire.$opaque === "string") {
      // An empty label is the zero value that ecsctl gives to a new component.
      return wire.$opaque === "" ? undefined : this.context.opaques.value(wire.$opaque);
    }
    if (Array.isArray(wire.$map)) {
      return this.createMap(wire.$map, model);
    }
    if (model instanceof Map) {
      return this.createMap(Object.entries(wire).flatMap(([key, item]) => [unescapeKey(key), item]), model);
    }
    return this.createStruct(wire, isStruct(model) ? model : {}, type);
  }

  /**
   * Returns `current` with the differences between `old` and `wire` applied. It changes objects in
   * place, except that it copies one that is shared or frozen. Nothing changes if decoding fails.
   */
  update(current: unknown, old: Wire | undefined, wire: Wire, type?: Declaration): unknown {
    const assignments: (() => void)[] = [];
    const result = this.plan(current, old, wire, type, false, assignments);
    for (const assign of assignments) {
      assign();
    }
    return result;
  }

  /** Returns the updated value, and adds the changes that are still to be made to `assignments`. */
  private plan(
    current: unknown,
    old: Wire | undefined,
    wire: Wire,
    type: Declaration | undefined,
    inCopy: boolean,
    assignments: (() => void)[],
  ): unknown {
    if (!isObject(current)) {
      return this.create(wire, current, type);
    }
    const mustCopy = inCopy || Object.isFrozen(current) || this.context.isShared(current);
    const isSameList = Array.isArray(wire) && Array.isArray(old) && Array.isArray(current) && wire.length === old.length;
    const isSameStruct = isWireStruct(wire) && isWireStruct(old) && isStruct(current);
    if (!isSameList && !isSameStruct) {
      const created = this.create(wire, current, type);
      const refill = mustCopy ? undefined : refiller(current, created);
      if (refill === undefined) {
        return created;
      }
      assignments.push(refill);
      return current;
    }

    const target = mustCopy ? shallowCopy(current) : current;
    const before = old as WireObject;
    const after = wire as WireObject;
    for (const [wireKey, field] of Object.entries(after)) {
      const key = unescapeKey(wireKey);
      if (key !== "__proto__" && !wireEqual(before[wireKey], field)) {
        const declared = isSameList ? itemType(type) : fieldType(type, key);
        const value = this.plan(current[key], before[wireKey], field, declared, mustCopy, assignments);
        if (!Object.is(value, current[key])) {
          assignments.push(() => (target[key] = value));
        }
      }
    }
    for (const wireKey of Object.keys(before)) {
      if (!Object.hasOwn(after, wireKey)) {
        assignments.push(() => delete target[unescapeKey(wireKey)]);
      }
    }
    return target;
  }

  private createList(wire: Wire[], model: unknown, type: Declaration | undefined): unknown {
    const models: unknown[] = Array.isArray(model) || model instanceof Set ? [...(model as Iterable<unknown>)] : [];
    const items = wire.map((item, i) => this.create(item, models[i] ?? models[0], type));
    if (isTypedArray(model)) {
      return new (model.constructor as new (items: unknown[]) => unknown)(items);
    }
    return model instanceof Set ? new Set(items) : items;
  }

  private createMap(list: Wire[], model: unknown): Map<unknown, unknown> {
    const models = model instanceof Map ? (model as Map<unknown, unknown>) : new Map<unknown, unknown>();
    const [anyModel] = models.values();
    const map = new Map<unknown, unknown>();
    for (let i = 0; i < list.length; i += 2) {
      const key = this.create(list[i] ?? null, undefined);
      map.set(key, this.create(list[i + 1] ?? null, models.get(key) ?? anyModel));
    }
    return map;
  }

  private createStruct(wire: WireObject, model: Fields, type: Declaration | undefined): Fields {
    const struct = Object.create(Object.getPrototypeOf(model) as object | null) as Fields;
    for (const [wireKey, field] of Object.entries(wire)) {
      const key = unescapeKey(wireKey);
      if (key !== "__proto__") {
        struct[key] = this.create(field, model[key], fieldType(type, key));
      }
    }
    return struct;
  }
}

function isStruct(value: unknown): value is Fields {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function isWireStruct(wire: Wire | undefined): wire is WireObject {
  return isWireObject(wire) && !["$number", "$entity", "$opaque", "$map"].some((tag) => tag in wire);
}

function shallowCopy(value: Fields): Fields {
  const empty: unknown = Array.isArray(value) ? [] : Object.create(Object.getPrototypeOf(value) as object | null);
  return Object.assign(empty as Fields, value);
}

/** Returns a function that gives a collection the contents of another, if the two are of one kind. */
function refiller(target: unknown, source: unknown): (() => void) | undefined {
  if (Array.isArray(target) && Array.isArray(source)) {
    return () => {
      target.splice(0, target.length, ...(source as unknown[]));
    };
  }
  if (isTypedArray(target) && isTypedArray(source) && target.length === source.length) {
    return () => target.set(source);
  }
  if (target instanceof Set && source instanceof Set) {
    return () => {
      target.clear();
      source.forEach((item) => target.add(item));
    };
  }
  if (target instanceof Map && source instanceof Map) {
    return () => {
      target.clear();
      source.forEach((item, key) => target.set(key, item));
    };
  }
  return undefined;
}
