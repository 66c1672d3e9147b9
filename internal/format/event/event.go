// Package event is the JSON form of one journal entry. The change feed and recordings are both made
// of events. docs/feed.md describes their fields, and docs/recordings.md those of detailed events.
package event

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Event is one committed transaction.
type Event struct {
	Tick   int64  `json:"tick"`
	By     string `json:"by"`
	Author string `json:"author,omitzero"`
	// Run is "step" or "always" for a system that ran outside a tick. Only a detailed event has it.
	Run     string                     `json:"run,omitzero"`
	Changes []Change                   `json:"changes"`
	Clock   worldfile.Clock            `json:"clock"`
	Timers  map[string]worldfile.Timer `json:"timers,omitempty"` // only the timers that changed
	Systems []worldfile.System         `json:"systems,omitzero"` // all the systems, if any of them changed
	// Definitions holds all the functions, procedures and prefabs, if any of them changed.
	Definitions []worldfile.ScriptDefinition `json:"definitions,omitzero"`
}

// Change is one item of an event's "changes".
type Change struct {
	Op        string         `json:"op"`
	Entity    string         `json:"entity,omitzero"`
	Component string         `json:"component,omitzero"`
	Resource  bool           `json:"resource,omitzero"`
	Old       jsontext.Value `json:"old,omitzero"`
	New       jsontext.Value `json:"new,omitzero"`
	// Definition comes with a define. In a detailed event it also comes with the add of a resource,
	// because a world file leaves out a resource that has no value.
	Definition *worldfile.Definition `json:"definition,omitzero"`
	// Replaces is the old name of a renamed component. Only the define of a detailed event has it.
	Replaces string `json:"replaces,omitzero"`
}

// These are the values of a change's "op".
const (
	OpSpawn   = "spawn"
	OpDespawn = "despawn"
	OpAdd     = "add"
	OpSet     = "set"
	OpRemove  = "remove"
	OpName    = "name"
	OpDefine  = "define"
	OpDrop    = "drop"
)

// byClock is the "by" of an event that only moves the clock.
const byClock = "clock"

// causeName is how an event spells a cause, in its "by" and its "run".
type causeName struct{ by, run string }

var causeNames = map[journal.Cause]causeName{
	journal.ByUser:   {by: "user"},
	journal.ByGame:   {by: "game"},
	journal.ByRewind: {by: "rewind"},
	journal.ByTick:   {by: "system"},
	journal.ByStep:   {by: "system", run: "step"},
	journal.ByAlways: {by: "system", run: "always"},
}

// ParseCause returns the cause that an event's "by" and "run" stand for, if there is one.
func ParseCause(by, run string) (journal.Cause, bool) {
	if by == byClock {
		return journal.ByTick, true
	}
	for cause, name := range causeNames {
		if name == (causeName{by, run}) {
			return cause, true
		}
	}
	return 0, false
}

// IsClockOnly reports whether e is a part of a tick that changed no data.
func IsClockOnly(e *journal.Entry) bool { return len(e.Records) == 0 && e.Cause == journal.ByTick }

// ApplyMeta gives m the event's definitions, systems, timers and clock.
func (ev *Event) ApplyMeta(ids backend.IDs, m *journal.Meta) error {
	if ev.Definitions != nil {
		definitions, err := worldfile.ImportScriptDefinitions(ids, ev.Definitions)
		if err != nil {
			return err
		}
		m.Definitions = definitions
	}
	if ev.Systems != nil {
		if _, err := worldfile.ApplySystems(ids, m, ev.Systems); err != nil {
			return err
		}
	}
	for name, timer := range ev.Timers {
		m.SetTimer(name, journal.Timer(timer))
	}
	return ev.Clock.Apply(ids, m)
}

type detailedKey struct{}

// WithDetail marks the context that starts a feed, so that the feed's events are those of a
// recording. See [Encoder.Detailed].
func WithDetail(ctx context.Context) context.Context {
	return context.WithValue(ctx, detailedKey{}, true)
}

// WantsDetail reports whether ctx came from [WithDetail].
func WantsDetail(ctx context.Context) bool { return ctx.Value(detailedKey{}) != nil }
