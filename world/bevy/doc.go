// Package bevy presents a running Bevy game, 0.17 or later, as a world. It talks to the game over
// the Bevy Remote Protocol, so the game needs only RemotePlugin and RemoteHttpPlugin.
//
// The world is meant for package repl. Its reads and writes are requests to the game. The game has
// no transactions, so an edit is validated first, and is reverted if the game refuses part of it.
// [world.World.Run] samples the components that watches and breakpoints need.
//
// docs/bevy.md describes what the user sees.
package bevy
