// A guard lists the events for which ecsctl may want to stop the game. After any other event the
// game goes straight on, so a breakpoint that does not fire delays no system.

import { isWireStruct } from "./matching.js";
import type { Comparison, ComponentChanges, GameEvent, Operand, Path, Trigger, Wire } from "./protocol.js";
import { escapeKey, wireEqual } from "./wire.js";

/** The rows that the guard reads. A value is null if the entity lacks it, and undefined if it is not known. */
export interface Rows {
  /** Returns a row as it was last scanned. */
  now(component: string, id: string): Wire | undefined;
  /** Returns a row from before the last scan, which has found that it changed. */
  before(component: string, id: string): Wire | undefined;
}

/** Reports whether an event may meet a trigger. Where it cannot tell, it says yes. */
export function mayTrigger(trigger: Trigger, event: GameEvent, rows: Rows): boolean {
  const { changes } = event;
  switch (trigger.on) {
    case "system":
      return event.system === trigger.system;
    case "tick":
      return event.endsTick === true;
    case "structure":
      return changes.spawned !== undefined && mayHold(trigger.where, undefined, rows);
    case "change":
      return (
        (changes.components ?? []).some((component) => mayHaveChanged(trigger, component, rows)) ||
        (changes.despawned ?? []).some((id) => concerns(trigger, id, rows))
      );
    default:
      return true;
  }
}

function mayHaveChanged(trigger: Trigger, { name, ids, removed }: ComponentChanges, rows: Rows): boolean {
  if (trigger.component !== undefined && trigger.component !== name) {
    return false;
  }
  const differs = (id: string): boolean => {
    const before = valueAt(rows.before(name, id), trigger.path);
    return before === undefined || !wireEqual(before, valueAt(rows.now(name, id), trigger.path));
  };
  return ids.some((id) => concerns(trigger, id, rows) && differs(id)) || removed.some((id) => concerns(trigger, id, rows));
}

function concerns(trigger: Trigger, id: string, rows: Rows): boolean {
  return (trigger.id === undefined || trigger.id === id) && mayHold(trigger.where, id, rows);
}

function mayHold(where: Comparison[] | undefined, changed: string | undefined, rows: Rows): boolean {
  return (where ?? []).every(({ left, op, right }) => mayCompare(read(left, changed, rows), op, read(right, changed, rows)));
}

function read({ value, component, id, path, old }: Operand, changed: string | undefined, rows: Rows): Wire | undefined {
  const entity = id ?? changed;
  if (component === undefined || entity === undefined) {
    return value;
  }
  return valueAt(old === true ? rows.before(component, entity) : rows.now(component, entity), path);
}

/** Follows the names of fields. It returns undefined for a path through anything but a struct. */
function valueAt(wire: Wire | undefined, path: Path = []): Wire | undefined {
  let value = wire;
  for (const field of path) {
    if (value === null) {
      return null;
    }
    if (!isWireStruct(value)) {
      return undefined;
    }
    value = value[escapeKey(field)] ?? null;
  }
  return value;
}

function mayCompare(a: Wire | undefined, op: Comparison["op"], b: Wire | undefined): boolean {
  if (op !== "==" && op !== "!=" && (a === null || b === null)) {
    return false;
  }
  if (op === "==" && (a === null) !== (b === null) && a !== undefined && b !== undefined) {
    return false;
  }
  if (a === undefined || typeof a === "object" || typeof a !== typeof b) {
    return true;
  }
  if (op === "==" || op === "!=") {
    return (a === b) === (op === "==");
  }
  if (typeof a !== "number" || typeof b !== "number") {
    return true;
  }
  switch (op) {
    case "<":
      return a < b;
    case "<=":
      return a <= b;
    case ">":
      return a > b;
    case ">=":
      return a >= b;
  }
}
