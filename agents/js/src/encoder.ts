import type { Adapter, Fields } from "./adapter.js";
import type { Opaques } from "./opaques.js";
import { type Declaration, type Wire, type WireObject, messageOf } from "./protocol.js";
import { escapeKey, fieldType, itemType } from "./wire.js";

/** Objects that lie deeper than this in a component are opaque. */
const maxDepth = 6;
/** A collection with more items than this is opaque. */
const maxItems = 16_384;
/** An instance of a class with more fields than this is opaque. It is usually a sprite or a mesh. */
const maxInstanceFields = 32;
/** Once one component's value has this many parts, the objects that follow are opaque. */
const maxParts = 65_536;

/** Converts the game's values to their wire form. It never changes them. */
export class Encoder {
  /** The objects that enclose the one being encoded. */
  private readonly ancestors: object[] = [];
  private parts = 0;
  /** The objects in the value that was last encoded, once for each place that holds them. It includes opaque ones. */
  objects: object[] = [];

  constructor(
    private readonly adapter: Adapter,
    readonly opaques: Opaques,
  ) {}

  /** Encodes a whole component. If one of its getters throws, the value is opaque and says why. */
  encode(value: unknown, type?: Declaration): Wire {
    this.parts = 0;
    this.objects = [];
    try {
      return this.value(value, type);
    } catch (error) {
      this.ancestors.length = 0;
      return { $opaque: `unreadable: ${messageOf(error)}` };
    }
  }

  private value(value: unknown, type: Declaration | undefined): Wire {
    switch (typeof value) {
      case "number":
        if (type === "entity") {
          return { $entity: String(value) };
        }
        return Number.isFinite(value) ? value : { $number: String(value) };
      case "string":
        return type === "entity" ? { $entity: value } : value;
      case "boolean":
        return value;
      case "undefined":
        return null;
      case "object":
        return value === null ? null : this.object(value, type);
      case "function":
        this.objects.push(value);
        return this.opaque(value);
      case "bigint":
      case "symbol":
        return { $opaque: this.opaques.labelPrimitive(value) };
    }
  }

  private opaque(value: object): Wire {
    return { $opaque: this.opaques.label(value) };
  }

  private object(value: object, type: Declaration | undefined): Wire {
    const id = this.adapter.references?.idOf(value);
    if (id !== undefined) {
      return { $entity: String(id) };
    }
    const { ancestors } = this;
    if (ancestors.includes(value)) {
      return this.opaque(value);
    }
    this.objects.push(value);
    if (ancestors.length >= maxDepth || this.parts > maxParts) {
      return this.opaque(value);
    }
    ancestors.push(value);
    const wire = this.contents(value, type) ?? this.opaque(value);
    ancestors.pop();
    return wire;
  }

  /** Returns undefined for an object that must be opaque. */
  private contents(value: object, type: Declaration | undefined): Wire | undefined {
    if (Object.getPrototypeOf(value) === Object.prototype) {
      return this.fields(value as Fields, type, maxItems);
    }
    if (Array.isArray(value) || isTypedArray(value)) {
      return this.items(value, value.length, itemType(type));
    }
    if (value instanceof Set) {
      const items = this.items(value, value.size, itemType(type));
      return items && { $set: items };
    }
    if (value instanceof Map) {
      return this.entries(value);
    }
    const isBuiltIn = Object.prototype.toString.call(value) !== "[object Object]";
    return isBuiltIn ? undefined : this.fields(value as Fields, type, maxInstanceFields);
  }

  private items(items: Iterable<unknown>, size: number, type: Declaration | undefined): Wire[] | undefined {
    if (size > maxItems) {
      return undefined;
    }
    this.parts += size;
    return Array.from(items, (item) => this.value(item, type));
  }

  /** Encodes a Map as a list in which keys and values alternate. */
  private entries(map: Map<unknown, unknown>): Wire | undefined {
    if (map.size > maxItems) {
      return undefined;
    }
    this.parts += map.size;
    const list: Wire[] = [];
    for (const [key, item] of map) {
      list.push(this.value(key, undefined), this.value(item, undefined));
    }
    return { $map: list };
  }

  private fields(value: Fields, type: Declaration | undefined, maxFields: number): Wire | undefined {
    const keys = Object.keys(value);
    if (keys.length > maxFields) {
      return undefined;
    }
    this.parts += keys.length;
    const wire: WireObject = {};
    for (const key of keys) {
      const field = value[key];
      if (field !== undefined && key !== "__proto__") {
        wire[escapeKey(key)] = this.value(field, fieldType(type, key));
      }
    }
    return wire;
  }
}

export type TypedArray = Float64Array | Float32Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array;

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && !(value instanceof DataView);
}
