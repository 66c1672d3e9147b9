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
// Nothing in this package locks. The caller must hold the world's lock.
package journal
