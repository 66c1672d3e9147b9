import { type Fields, isObject } from "./adapter.js";
import { type TypedArray, isTypedArray } from "./encoder.js";
import { type Candidates, fingerprint, haveSameFields, isWireStruct, likeness } from "./matching.js";
import type { Opaques } from "./opaques.js";
import type { Declaration, Wire, WireObject } from "./protocol.js";
import { fieldType, itemType, unescapeKey, wireEqual } from "./wire.js";

/** What a decoder needs to know of the world, and of the row that it writes. */
export interface DecodeContext {
  readonly opaques: Opaques;
  /** The objects that an undo may put back. A user's own edit has none. */
  former: Candidates;
  /** One instance of each class that the component has had. */
  examples: Candidates;
  /** Returns the present wire form of one of the game's values. */
  encode(value: unknown, type: Declaration | undefined): Wire;
  /** Returns the game's form of a reference. `asId` is set where the game has declared an id. */
  reference(id: string, asId: boolean): unknown;
  /** Reports whether changing an object in place would change another place too. */
  isShared(value: object): boolean;
}

/** One place in a component that is to get a new value. */
interface Place {
  /** The game's value, or undefined if the place is new. */
  readonly current: unknown;
  /** The wire form from which the edit started. */
  readonly old: Wire | undefined;
  readonly type: Declaration | undefined;
  /** Whether the place lies in a copy, so that its object still belongs to the original too. */
  readonly inCopy: boolean;
  /** A value from the same place in another row, which says what class a new value has. */
  readonly example?: unknown;
}

/** How many unmatched items of a list are compared with one that has changed. */
const maxItemsCompared = 32;

/** Converts one value from its wire form to the game's, and keeps as many of the game's objects as it can. */
export class Decoder {
  /** The changes to the game's objects. They wait until the whole value has been decoded. */
  private readonly assignments: (() => void)[] = [];

  constructor(private readonly context: DecodeContext) {}

  /**
   * Returns `current` with the differences between `old` and `wire` applied. It changes objects in
   * place, except that it copies one that is shared or frozen. Nothing changes if decoding fails.
   */
  decode(wire: Wire, place: Partial<Place> = {}): unknown {
    const result = this.value(wire, { current: undefined, old: undefined, type: undefined, inCopy: false, ...place });
    this.assignments.splice(0).forEach((assign) => assign());
    return result;
  }

  private value(wire: Wire, place: Place): unknown {
    if (!isObject(wire)) {
      return wire;
    }
    if (Array.isArray(wire)) {
      return this.context.former.takeEqual(wire) ?? this.list(wire, place);
    }
    if (typeof wire.$number === "string") {
      return Number(wire.$number);
    }
    if (typeof wire.$entity === "string") {
      return this.context.reference(wire.$entity, place.type === "entity");
    }
    if (typeof wire.$opaque === "string") {
      return this.opaque(wire.$opaque, place);
    }
    const former = this.context.former.takeEqual(wire);
    if (former !== undefined) {
      return former;
    }
    if (Array.isArray(wire.$set)) {
      return this.list(wire.$set, { ...place, example: new Set() });
    }
    if (Array.isArray(wire.$map)) {
      return this.map(wire.$map, place);
    }
    if ((place.current ?? place.example) instanceof Map) {
      return this.map(Object.entries(wire).flatMap(([key, item]) => [unescapeKey(key), item]), place);
    }
    return this.struct(wire, place);
  }

  /** An empty label marks a part of a new component. It can share another's function, but not its sprite. */
  private opaque(label: string, { current, example }: Place): unknown {
    if (label !== "") {
      return this.context.opaques.value(label);
    }
    return current ?? (typeof example === "function" ? example : undefined);
  }

  private mustCopy(value: object, place: Place): boolean {
    return place.inCopy || Object.isFrozen(value) || this.context.isShared(value);
  }

  /** Chooses the object that becomes a struct: the present one, a former one, or a new one. */
  private struct(wire: WireObject, place: Place): Fields {
    const { current, old, type } = place;
    const isPresent = isStruct(current) && isWireStruct(old);
    if (isPresent && haveSameFields(old, wire)) {
      return this.updateStruct(current, old, wire, place);
    }
    const former = this.context.former.takeAlike(wire);
    if (isStruct(former)) {
      return this.updateStruct(former, this.context.encode(former, type) as WireObject, wire, place);
    }
    const example = this.context.examples.findAlike(wire);
    if (isPresent && (example === undefined || Object.getPrototypeOf(example) === Object.getPrototypeOf(current))) {
      return this.updateStruct(current, old, wire, place);
    }
    return this.createStruct(wire, [example, place.example].find(isStruct) ?? {}, type);
  }

  private createStruct(wire: WireObject, example: Fields, type: Declaration | undefined): Fields {
    const struct = emptyLike(example);
    for (const [key, field] of fieldsOf(wire)) {
      const place = { current: undefined, old: undefined, type: fieldType(type, key), inCopy: false, example: example[key] };
      struct[key] = this.value(field, place);
    }
    return struct;
  }

  private updateStruct(current: Fields, old: WireObject, wire: WireObject, place: Place): Fields {
    const inCopy = this.mustCopy(current, place);
    const target = inCopy ? Object.assign(emptyLike(current), current) : current;
    const oldFields = new Map(fieldsOf(old));
    for (const [key, field] of fieldsOf(wire)) {
      const oldField = oldFields.get(key);
      oldFields.delete(key);
      if (wireEqual(oldField, field)) {
        continue;
      }
      const value = this.value(field, { current: current[key], old: oldField, type: fieldType(place.type, key), inCopy });
      if (!Object.is(value, current[key])) {
        this.assignments.push(() => (target[key] = value));
      }
    }
    for (const key of oldFields.keys()) {
      this.assignments.push(() => delete target[key]);
    }
    return target;
  }

  private list(wire: Wire[], place: Place): unknown {
    const current = isList(place.current) ? place.current : undefined;
    const isInPlace = current !== undefined && !this.mustCopy(current, place);
    const items = this.items(wire, [...(current ?? [])], itemType(place.type), !isInPlace);
    const kind = current ?? place.example;

    if (isTypedArray(kind)) {
      const numbers = (kind.constructor as Float64ArrayConstructor).from(items as number[]);
      if (!isInPlace || kind.length !== numbers.length) {
        return numbers;
      }
      this.assignments.push(() => kind.set(numbers));
    } else if (!isInPlace) {
      return kind instanceof Set ? new Set(items) : items;
    } else if (kind instanceof Set) {
      this.assignments.push(() => {
        kind.clear();
        items.forEach((item) => kind.add(item));
      });
    } else if (Array.isArray(kind)) {
      this.assignments.push(() => {
        kind.length = items.length;
        items.forEach((item, i) => (kind[i] = item));
      });
    }
    return kind;
  }

  private map(list: Wire[], place: Place): Map<unknown, unknown> {
    const current = place.current instanceof Map ? (place.current as Map<unknown, unknown>) : undefined;
    const isInPlace = current !== undefined && !this.mustCopy(current, place);
    const keys = this.items(list.filter((_, i) => i % 2 === 0), [...(current?.keys() ?? [])], undefined, !isInPlace);
    const wires = list.filter((_, i) => i % 2 === 1);

    // A key that stays keeps its value. The values of the keys that leave may move to new keys.
    const staying = new Set(keys);
    const leaving = [...(current ?? [])].filter(([key]) => !staying.has(key)).map(([, value]) => value);
    const arriving = this.items(wires.filter((_, i) => !current?.has(keys[i])), leaving, undefined, !isInPlace).values();
    const entries = keys.map((key, i): [unknown, unknown] => {
      const value = current?.has(key) ? this.item(wires[i]!, current.get(key), undefined, !isInPlace) : arriving.next().value;
      return [key, value];
    });

    if (!isInPlace) {
      return new Map(entries);
    }
    this.assignments.push(() => {
      current.clear();
      entries.forEach(([key, value]) => current.set(key, value));
    });
    return current;
  }

  /** Decodes the items of a collection. An item that is unchanged stays the same object, wherever it has moved. */
  private items(wires: Wire[], current: unknown[], type: Declaration | undefined, inCopy: boolean): unknown[] {
    const olds = current.map((item) => this.context.encode(item, type));
    const unmatched = new Set(current.keys());
    // The index in `current` of each item that is unchanged.
    const sources = wires.map((wire, i) => (wires.length === olds.length && wireEqual(wire, olds[i]) ? i : undefined));
    sources.forEach((source) => source !== undefined && unmatched.delete(source));

    const byFingerprint = new Map<string, number[]>();
    for (const i of [...unmatched].reverse()) {
      const key = fingerprint(olds[i]!);
      byFingerprint.set(key, byFingerprint.get(key) ?? []);
      byFingerprint.get(key)!.push(i);
    }
    wires.forEach((wire, i) => {
      sources[i] ??= byFingerprint.get(fingerprint(wire))?.pop();
      unmatched.delete(sources[i] ?? -1);
    });

    return wires.map((wire, i) => {
      const source = sources[i];
      if (source !== undefined) {
        return current[source];
      }
      const edited = mostAlike(wire, olds, unmatched) ?? (wires.length === olds.length && unmatched.has(i) ? i : -1);
      unmatched.delete(edited);
      return this.value(wire, { current: current[edited], old: olds[edited], type, inCopy, example: current[0] });
    });
  }

  private item(wire: Wire, current: unknown, type: Declaration | undefined, inCopy: boolean): unknown {
    const old = this.context.encode(current, type);
    return wireEqual(old, wire) ? current : this.value(wire, { current, old, type, inCopy });
  }
}

/** Returns the index of the struct that has the same fields as `wire`, and the most equal values. */
function mostAlike(wire: Wire, olds: Wire[], indexes: Set<number>): number | undefined {
  let best: number | undefined;
  let bestScore = -1;
  let compared = 0;
  for (const i of indexes) {
    const score = likeness(olds[i]!, wire);
    if (score > bestScore) {
      best = i;
      bestScore = score;
    }
    if (++compared === maxItemsCompared) {
      break;
    }
  }
  return best;
}

function isStruct(value: unknown): value is Fields {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function isList(value: unknown): value is unknown[] | Set<unknown> | TypedArray {
  return Array.isArray(value) || value instanceof Set || isTypedArray(value);
}

/** Returns an object of the same class, without running its constructor. */
function emptyLike(value: Fields): Fields {
  return Object.create(Object.getPrototypeOf(value) as object | null) as Fields;
}

/** Returns a struct's fields under the game's names for them. */
function fieldsOf(wire: WireObject): [string, Wire][] {
  const fields = Object.entries(wire).map(([key, field]): [string, Wire] => [unescapeKey(key), field]);
  return fields.filter(([key]) => key !== "__proto__");
}
