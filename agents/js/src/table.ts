import type { EntityId } from "./adapter.js";
import type { RowHistory } from "./history.js";
import { NumberRows, numericFields, structOf } from "./numbers.js";
import type { ComponentChanges, Wire } from "./protocol.js";
import { encodeFlat } from "./wire.js";

/** What has been reported of one entity's component. */
export class Row {
  /** The entity's id as it travels. */
  readonly text: string;
  /** The number of the last scan that saw the row. */
  seen = 0;
  /** The outermost object of the value. A scan reads it here, because reaching it through `history` is slow. */
  object: object | undefined;
  /**
   * The value, if it is a struct of its table's numeric fields. The numbers that they replaced follow
   * them, and are NaN if the earlier value was no such struct.
   */
  numbers: number[] | undefined;
  /** The value, if it is not in `numbers`. If both are undefined, the next scan must report the row. */
  wire: Wire | undefined;

  constructor(
    readonly id: EntityId,
    /** The value that was last replaced, if it is not in `numbers`. It is null for a new row, and undefined if it is not known. */
    public previous: Wire | undefined,
    public history?: RowHistory,
  ) {
    this.text = String(id);
  }
}

/** What has been reported of one component. */
export class Table {
  readonly rows = new Map<EntityId, Row>();
  /** The fields of the first struct of numbers that the component has had. */
  fields: readonly string[] | undefined;

  /** Returns a row's value, or undefined if the next scan must report it. */
  now(row: Row): Wire | undefined {
    return row.numbers === undefined ? row.wire : structOf(this.fields!, row.numbers, 0);
  }

  /** Returns the value that a row's last change replaced. */
  before({ numbers, previous }: Row): Wire | undefined {
    const { fields = [] } = this;
    return numbers === undefined || Number.isNaN(numbers[fields.length]) ? previous : structOf(fields, numbers, fields.length);
  }
}

/** The rows of a table that one scan has found changed. They do not count as reported until `commit`. */
export class TableChanges {
  private numbers: NumberRows | undefined;
  /** The rows whose new values are in `numbers`. */
  private readonly numericRows: Row[] = [];
  private readonly otherRows: Row[] = [];
  private readonly otherValues: Wire[] = [];

  constructor(private readonly table: Table) {
    this.numbers = table.fields && new NumberRows(table.fields);
  }

  get isEmpty(): boolean {
    return this.numericRows.length + this.otherRows.length === 0;
  }

  /** Compares a struct of primitives with its row, and adds it if it differs. It returns false if only the encoder can tell. */
  compareFlat(row: Row, value: unknown): boolean {
    if (row.numbers === undefined) {
      const wire = encodeFlat(value, row.wire);
      if (wire !== undefined && wire !== row.wire) {
        this.add(row, wire);
      }
      return wire !== undefined;
    }
    if (!this.numbers?.read(value)) {
      return false;
    }
    if (!this.numbers.matches(row.numbers)) {
      this.numbers.keep();
      this.numericRows.push(row);
    }
    return true;
  }

  /** Adds a row's new value. */
  add(row: Row, wire: Wire): void {
    if (this.numbers === undefined) {
      this.table.fields = numericFields(wire);
      this.numbers = this.table.fields && new NumberRows(this.table.fields);
    }
    if (!Array.isArray(wire) && this.numbers?.read(wire)) {
      this.numbers.keep();
      this.numericRows.push(row);
    } else {
      this.otherRows.push(row);
      this.otherValues.push(wire);
    }
  }

  toWire(): Omit<ComponentChanges, "name" | "removed"> {
    const ids = this.numericRows.concat(this.otherRows).map((row) => row.text);
    if (this.numbers !== undefined && this.otherRows.length === 0) {
      return { ids, ...this.numbers.toWire() };
    }
    return { ids, values: [...(this.numbers?.toValues() ?? []), ...this.otherValues] };
  }

  /** Records the new values as reported. */
  commit(): void {
    this.otherRows.forEach((row, i) => {
      this.retire(row);
      row.wire = this.otherValues[i];
    });
    if (this.numbers !== undefined) {
      this.commitNumbers(this.numbers);
    }
  }

  private commitNumbers({ fields, numbers }: NumberRows): void {
    const width = fields.length;
    let offset = 0;
    for (const row of this.numericRows) {
      if (row.numbers === undefined) {
        this.retire(row);
        row.numbers = new Array<number>(2 * width).fill(NaN);
      }
      for (let i = 0; i < width; i++) {
        row.numbers[width + i] = row.numbers[i]!;
        row.numbers[i] = numbers[offset++]!;
      }
    }
  }

  /** Makes a row's value its previous one. A row that has no value is added to the table. */
  private retire(row: Row): void {
    const old = this.table.now(row);
    if (old === undefined) {
      this.table.rows.set(row.id, row);
    } else {
      row.previous = old;
    }
    row.numbers = undefined;
    row.wire = undefined;
  }
}
