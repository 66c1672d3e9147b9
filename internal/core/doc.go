// Package core is the implementation of a world: its lock, transactions, ticks,
// pauses and history.
//
// Games use package world, whose World is declared as core.World but has only
// the methods that a game needs. The interpreter, the file formats and the change
// feed convert a *world.World to a *core.World to reach the rest.
//
// # Locking
//
// A world has one lock. Unless its comment says otherwise, a method needs the
// caller to hold it, through [World.Lock] or [World.Do].
//
// # External games
//
// Most worlds own their data and run their own systems. An external game keeps its
// data and its main loop, and the world is only a view of them. The files named
// external_*.go handle that case. Such a game decides when a client may read its
// data (see [SyncPoint]), and asks the world before it runs each system (see
// [FrameHooks]). Its writes bypass transactions, so history comes from comparing
// its data with a shadow copy.
package core
