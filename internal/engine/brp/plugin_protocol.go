package brp

import "encoding/json"

// This file has the messages of the plugin, which agents/bevy/src/protocol.rs defines.

const (
	pluginProtocol    = 1
	codePluginRefused = -24001

	statusMethod = "ecsctl.status"
	openMethod   = "ecsctl.open"
	renewMethod  = "ecsctl.renew"
	scanMethod   = "ecsctl.scan"
	runMethod    = "ecsctl.run"
	pollMethod   = "ecsctl.poll"
	closeMethod  = "ecsctl.close"
)

// watch names the data that the plugin is to compare.
type watch struct {
	Entities   bool     `json:"entities,omitzero"`
	All        bool     `json:"all,omitzero"`
	Components []string `json:"components,omitempty"`
}

// runPlan says how the game is to run. It identifies systems by the plugin's numbers.
type runPlan struct {
	Watch    watch `json:"watch"`
	Lockstep bool  `json:"lockstep"`
	Before   []int `json:"before,omitempty"`
	Disabled []int `json:"disabled,omitempty"`
	// TracedByTicks has the systems whose writes are found by change ticks, and not by comparing all values.
	TracedByTicks []int `json:"traced_by_ticks,omitempty"`
}

// changes is what differs from the data that the plugin last reported. Its entities are wire ids.
type changes struct {
	Spawned, Despawned []uint64
	Components         []componentChanges
}

func (c *changes) isEmpty() bool { return len(c.Spawned)+len(c.Despawned)+len(c.Components) == 0 }

type componentChanges struct {
	Path    string
	Rows    []changedRow
	Removed []uint64
}

type changedRow struct {
	Entity uint64
	Value  json.RawMessage // nil if the game cannot serialise it
	Source string
}

// scanResult is the result of ecsctl.scan.
type scanResult struct {
	Changes changes
	InUse   []string `json:"in_use"`
}

// progress is the result of ecsctl.poll.
type progress struct {
	Events  []event
	Held    bool
	Next    *int
	Frames  int64
	Systems []systemInfo
	// LateSystems has the paths of the systems that the plugin could not wrap.
	LateSystems []string `json:"late_systems"`
}

// event is something that happened while the game ran.
type event struct {
	Kind    string
	System  int
	Seconds float64
	Changes changes
	Reason  string
}

// The kinds of event.
const (
	runEvent      = "run"
	commandsEvent = "commands"
	frameEvent    = "frame"
	refusedEvent  = "refused"
	failedEvent   = "failed"
	survivedEvent = "survived"
)
