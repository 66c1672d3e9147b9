import type { Adapter, EntityId, Store } from "./adapter.js";
import { type DecodeContext, Decoder } from "./decoder.js";
import type { Opaques } from "./opaques.js";
import { type Applied, type Write, messageOf } from "./protocol.js";
import type { Shadow } from "./shadow.js";
import { findShared } from "./sharing.js";

/** The rows of the components that ecsctl has defined, by the component's name. */
export type RunTimeComponents = Map<string, Map<EntityId, unknown>>;

/** Makes the writes of one request. */
export class Editor implements DecodeContext {
  readonly decoder: Decoder = new Decoder(this);
  /** The entity that each placeholder stands for. */
  private readonly spawned = new Map<string, EntityId>();
  private shared: Set<object> | undefined;
  private stores: Map<string, Store> | undefined;

  constructor(
    private readonly adapter: Adapter,
    private readonly shadow: Shadow,
    private readonly defined: RunTimeComponents,
    readonly opaques: Opaques,
  ) {}

  /** Makes the writes in order, until one fails. */
  apply(writes: Write[]): Applied {
    let count = 0;
    let error: string | undefined;
    try {
      for (const write of writes) {
        this.write(write);
        count++;
      }
    } catch (thrown) {
      error = messageOf(thrown) || "an error with no message";
    }
    const spawned = Object.fromEntries(Array.from(this.spawned, ([placeholder, id]) => [placeholder, String(id)]));
    return { type: "applied", count, spawned, error };
  }

  isShared(value: object): boolean {
    this.shared ??= findShared(this.adapter);
    return this.shared.has(value);
  }

  reference(text: string, asId: boolean): unknown {
    const id = this.find(text);
    const { references } = this.adapter;
    if (references !== undefined && !asId) {
      return references.objectOf(this.entity(text));
    }
    if (id === undefined && text.startsWith("ecsctl:")) {
      throw new Error("the value refers to an entity that no longer exists");
    }
    return id ?? (/^-?\d+$/.test(text) ? Number(text) : text);
  }

  private find(text: string): EntityId | undefined {
    return this.spawned.get(text) ?? this.shadow.idOf(text);
  }

  private entity(text: string): EntityId {
    const id = this.find(text);
    if (id === undefined) {
      throw new Error(`the entity ${text} no longer exists`);
    }
    return id;
  }

  private store(component: string): Store {
    this.stores ??= this.adapter.stores();
    const store = this.stores.get(component);
    if (store === undefined) {
      throw new Error(`the game no longer has the component ${component}`);
    }
    return store;
  }

  private write(write: Write): void {
    switch (write.op) {
      case "define":
        this.defined.set(write.component, new Map());
        return;
      case "undefine":
        this.defined.delete(write.component);
        return;
      case "resend":
        return this.shadow.invalidateTable(write.component);
      case "spawn":
        return this.spawn(write.id);
      case "despawn":
        return this.despawn(this.entity(write.id));
      case "set":
        return this.set(this.entity(write.id), write);
      case "remove":
        return this.remove(this.entity(write.id), write.component);
    }
  }

  private spawn(placeholder: string): void {
    if (this.adapter.spawn === undefined) {
      throw new Error("the game has given its adapter no spawn function");
    }
    const id = this.adapter.spawn();
    this.spawned.set(placeholder, id);
    this.shadow.noteDespawn(id); // The game may have reused the id of an entity that died since the last scan.
    this.shadow.noteSpawn(id);
  }

  private despawn(id: EntityId): void {
    this.adapter.despawn(id);
    this.shadow.noteDespawn(id);
    this.defined.forEach((rows) => rows.delete(id));
  }

  private set(id: EntityId, { component, old, value }: Extract<Write, { op: "set" }>): void {
    const rows = this.defined.get(component);
    if (rows !== undefined) {
      rows.set(id, this.decoder.create(value, undefined));
      return;
    }
    const store = this.store(component);
    const type = this.shadow.typeOf(component, store);
    const current = store.get(id);
    this.shadow.invalidateRow(component, id);
    if (current === undefined) {
      store.set(id, this.decoder.create(value, this.shadow.modelFor(component, value), type));
    } else {
      store.set(id, this.decoder.update(current, old, value, type));
    }
  }

  private remove(id: EntityId, component: string): void {
    const rows = this.defined.get(component);
    if (rows !== undefined) {
      rows.delete(id);
      return;
    }
    this.shadow.invalidateRow(component, id);
    this.store(component).remove(id);
  }
}
