// Package journal reads and edits a backend in transactions that record the values they replace.
// Those records are the single mechanism behind rollback, undo, step diffs, the why command,
// breakpoints, rewind and the change feed.
//
// A [Store] pairs a backend with its schema. A transaction on it has these stages:
//
//  1. [Store.Begin] returns a [Tx].
//  2. The first write to each page takes a snapshot of that page.
//  3. [Tx.Seal] compares the pages with their snapshots, and records each difference as a [Patch].
//  4. [Tx.Commit] returns the records as an [Entry], or [Tx.Rollback] restores the old values.
//
// A [History] keeps the latest entries. [Tx.Revert] takes the whole world back through them, while
// [Tx.Undo] reverses one entry and keeps later changes. A [Shadow] finds the changes that an
// external game, one with its own storage, makes outside transactions.
//
// A patch normally packs the old values of only the rows that changed. When a system changes three
// eighths of a page or more, the patch keeps the whole snapshot instead, unpacked. That memory is
// reused once the entry has left history. Compared with packing the changed rows, this takes up to
// 2.7 times the memory and about half the time.
//
// Nothing in this package locks. The caller must hold the world's lock.
package journal
