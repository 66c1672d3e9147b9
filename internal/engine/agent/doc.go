// Package agent is the engine for a game that embeds an agent, such as the npm package in agents/js.
//
// The agent compares the game's components with what it has reported, applies writes, and holds
// the game between two systems. This package infers types from the values that it reports, and
// presents it as an [engine.Session]. docs/agent-protocol.md specifies the messages.
package agent
