// Package brp is the engine of an unmodified Bevy game, 0.17 or later. Its [Session] speaks the Bevy
// Remote Protocol, and package world/bevy is its public front.
//
// [Dial] reads the game's type registry, and maps each Rust type to a schema type. Bevy answers
// requests only at the end of a frame, so round trips are the main cost. The session therefore
// sends requests in batches, and caches the answers in a snapshot. Each command starts a new
// snapshot, while background reads share one. docs/bevy.md describes what the user sees.
package brp
