// Package worldfile reads and writes world files, and has the parts of them that
// the change feed shares. docs/file-format.md is the specification.
package worldfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	formatName = "ecsctl-world"
	version    = 1
)

// Clock is the JSON form of a world's place in time.
type Clock struct {
	Tick   int64       `json:"tick"`
	After  string      `json:"after,omitzero"`
	DT     float64     `json:"dt,omitzero"`
	Time   float64     `json:"time"`
	Rate   float64     `json:"rate"`
	Seed   codec.Value `json:"seed"`
	Draws  uint64      `json:"draws"`
	NextID string      `json:"nextId,omitzero"` // a game with its own ECS does not say
}

// ExportClock returns the clock of m.
func ExportClock(ids backend.IDs, m *journal.Meta) Clock {
	c := Clock{Tick: m.Tick, After: m.Done, DT: m.DT, Time: m.Time, Rate: m.Rate, Seed: codec.Value{V: m.Seed}, Draws: m.Timers[""].Draws}
	if m.NextID != backend.Unissued {
		c.NextID = ids.Format(m.NextID)
	}
	return c
}

// Apply sets the clock of m, which must have its systems already.
func (c Clock) Apply(ids backend.IDs, m *journal.Meta) error {
	next, err := codec.ParseID(ids, cmp.Or(c.NextID, ids.Format(m.NextID)))
	seed, ok := cmp.Or[any](c.Seed.V, int64(0)).(int64)
	rate := cmp.Or(c.Rate, journal.DefaultRate)
	switch {
	case err != nil || next >= backend.Unissued:
		return fmt.Errorf("nextId: %q is not an entity id", c.NextID)
	case !ok:
		return errors.New("seed: want an integer")
	case c.Tick < 0 || c.Time < 0 || c.DT < 0:
		return errors.New("tick, time and dt cannot be negative")
	case c.After != "" && m.Index(c.After) < 0:
		return fmt.Errorf("after: there is no system %s", names.Quote(c.After))
	}
	m.Clock = journal.Clock{Tick: c.Tick, Done: c.After, DT: c.DT, Time: c.Time, Rate: rate, Seed: seed, NextID: next}
	m.SetTimer("", journal.Timer{Draws: c.Draws})
	return journal.CheckRate(rate)
}

// Definition is the JSON form of a component or resource.
type Definition struct {
	Name    string         `json:"name"`
	Type    *codec.Type    `json:"type"`
	Default codec.Value    `json:"default,omitzero"`
	Value   jsontext.Value `json:"value,omitzero"` // of a resource
}

// ExportDefinition returns the JSON form of c, without a value.
func ExportDefinition(ids backend.IDs, c *schema.Component) Definition {
	return Definition{Name: c.Name, Type: codec.ExportType(ids, c.Type), Default: codec.Export(ids, c.Default)}
}

// Import is the inverse of [ExportDefinition].
func (d Definition) Import(ids backend.IDs, resource bool) (*schema.Component, error) {
	f, err := codec.Field{Name: d.Name, Type: d.Type, Default: d.Default}.Import(ids)
	if err != nil {
		return nil, err
	}
	c := &schema.Component{Name: d.Name, Type: f.Type, Default: f.Default, Resource: resource}
	return c, c.Check()
}

// Timer is the JSON form of a [journal.Timer].
type Timer struct {
	Time  float64 `json:"time,omitzero"`
	Tick  int64   `json:"tick,omitzero"`
	Draws uint64  `json:"draws,omitzero"`
}

// System is the JSON form of a system. One with no source is written in Go.
type System struct {
	Name       string      `json:"name"`
	Disabled   bool        `json:"disabled,omitzero"`
	Reads      []string    `json:"reads,omitempty"`
	Writes     []string    `json:"writes,omitempty"`
	Declared   bool        `json:"declared,omitzero"`
	Every      string      `json:"every,omitzero"`
	EveryTicks int64       `json:"everyTicks,omitzero"`
	Always     bool        `json:"always,omitzero"`
	Parallel   bool        `json:"parallel,omitzero"`
	Timer      Timer       `json:"timer,omitzero"`
	Source     string      `json:"source,omitzero"`
	Variables  codec.Value `json:"variables,omitzero"`
}

// ExportSystems returns the systems of m, in order.
func ExportSystems(ids backend.IDs, m *journal.Meta) []System {
	out := make([]System, len(m.Systems))
	for i, s := range m.Systems {
		out[i] = System{
			Name: s.Name, Disabled: m.Disabled[s.Name], Reads: s.Reads, Writes: s.Writes, Declared: s.Declared,
			EveryTicks: s.Every.Ticks, Always: s.Always, Parallel: s.Parallel, Timer: Timer(m.Timers[s.Name]),
		}
		if s.Every.Duration > 0 {
			out[i].Every = s.Every.Duration.String()
		}
		if s.Script != nil {
			out[i].Source = s.Script.Source
			if len(s.Script.Vars.Keys) > 0 {
				out[i].Variables = codec.Export(ids, s.Script.Vars)
			}
		}
	}
	return out
}

func (s System) importSystem(ids backend.IDs) (*journal.System, error) {
	every, err := time.ParseDuration(cmp.Or(s.Every, "0s"))
	switch {
	case s.Name == "":
		return nil, errors.New("a system needs a name")
	case err != nil || every < 0 || s.EveryTicks < 0:
		return nil, fmt.Errorf("system %s has a bad interval", names.Quote(s.Name))
	}
	sys := &journal.System{
		Name: s.Name, Reads: s.Reads, Writes: s.Writes, Declared: s.Declared || s.Parallel,
		Every: journal.Interval{Duration: every, Ticks: s.EveryTicks}, Always: s.Always, Parallel: s.Parallel,
	}
	if s.Source == "" {
		return sys, nil
	}
	imported, err := s.Variables.Import(ids)
	vars, ok := cmp.Or[any](imported, &schema.Object{}).(*schema.Object)
	if err != nil || !ok || slices.ContainsFunc(vars.Keys, func(key any) bool { _, ok := key.(string); return !ok }) {
		return nil, fmt.Errorf("system %s has bad variables", names.Quote(s.Name))
	}
	sys.Script = &journal.Script{Source: s.Source, Vars: vars, File: "system " + names.Quote(s.Name), Line: 1}
	return sys, nil
}

// ApplySystems makes the given systems those of m. The game's own Go systems stay,
// in their order, and take their toggles and timers from their namesakes.
// On an error, it returns the index of the system at fault.
func ApplySystems(ids backend.IDs, m *journal.Meta, systems []System) (int, error) {
	for _, sys := range m.Systems {
		if sys.Run == nil {
			m.Drop(sys.Name)
		}
	}
	previous := -1
	for i, s := range systems {
		sys, err := s.importSystem(ids)
		if err != nil {
			return i, err
		}
		if slices.ContainsFunc(systems[:i], func(other System) bool { return other.Name == s.Name }) {
			return i, fmt.Errorf("system %s is listed twice", names.Quote(s.Name))
		}
		switch at := m.Index(s.Name); {
		case at >= 0 && sys.Script != nil:
			return i, fmt.Errorf("the script system %s has the name of one of the game's systems", names.Quote(s.Name))
		case at >= 0:
			previous = at
		default:
			previous++
			m.Systems = slices.Insert(slices.Clone(m.Systems), previous, sys)
		}
		m.Enable(s.Name, !s.Disabled)
		m.SetTimer(s.Name, journal.Timer(s.Timer))
	}
	return 0, nil
}
