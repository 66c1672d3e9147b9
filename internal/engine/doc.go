// Package engine is the seam between ecsctl and worlds that are not its own.
//
// An engine implements [Session]: it yields each change of its world as a [Delta], and takes
// writes. A [Mirror] applies the deltas to an ordinary paged store with the ordinary journal, so
// queries, history, breakpoints and the feed need to know nothing of the engine.
//
// A [Driver] makes a whole world out of a session: it keeps the mirror fresh, sends edits, and
// moves time as far as the optional interfaces [Pauser], [Stepper] and [Seeker] allow. The
// optional interfaces [Fetcher] and [BatchWriter] are for a game whose every request is costly.
//
// Each engine has a folder under this one, and passes the suite in package enginetest.
package engine
