// Package batch answers all the reads of one screen refresh, at the least cost to the game.
//
// A batch takes the world's lock once, in a [core.World.Visit], so its replies show one tick. Reads
// of a few entities run during the visit. A read that scans the world runs afterwards, on an
// [engine.Mirror] that holds only the fields which such reads use. The game pays only for the copy.
//
// A small world is copied during the visit. A large one is copied in slices between its frames, so
// that copy can mix several ticks, and each reply says how many, and how old its data is.
//
// Each client has its own mirror, which is made on first use and freed with the connection.
package batch
