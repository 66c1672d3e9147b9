package worldfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Timer is the JSON form of a [journal.Timer].
type Timer struct {
	Time  float64 `json:"time,omitzero"`
	Tick  int64   `json:"tick,omitzero"`
	Draws uint64  `json:"draws,omitzero"`
}

// System is the JSON form of a system. A system with no Source is written in Go.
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
	Builtin    bool        `json:"builtin,omitzero"`
	Schedule   string      `json:"schedule,omitzero"`
	Timer      Timer       `json:"timer,omitzero"`
	Source     string      `json:"source,omitzero"`
	Variables  codec.Value `json:"variables,omitzero"`
}

// ExportSystems returns the systems of m, in order.
func ExportSystems(ids backend.IDs, m *journal.Meta) []System {
	out := make([]System, len(m.Systems))
	for i, s := range m.Systems {
		out[i] = System{
			Name:       s.Name,
			Disabled:   m.Disabled[s.Name],
			Reads:      s.Reads,
			Writes:     s.Writes,
			Declared:   s.Declared,
			EveryTicks: s.Every.Ticks,
			Always:     s.Always,
			Parallel:   s.Parallel,
			Builtin:    s.Builtin,
			Schedule:   s.Schedule,
			Timer:      Timer(m.Timers[s.Name]),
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

// importSystem validates s and converts it to a [journal.System].
func (s System) importSystem(ids backend.IDs) (*journal.System, error) {
	every, err := time.ParseDuration(cmp.Or(s.Every, "0s"))
	switch {
	case s.Name == "":
		return nil, errors.New("a system needs a name")
	case err != nil || every < 0 || s.EveryTicks < 0:
		return nil, fmt.Errorf("system %s has a bad interval", names.Quote(s.Name))
	}
	sys := &journal.System{
		Name:     s.Name,
		Reads:    s.Reads,
		Writes:   s.Writes,
		Declared: s.Declared || s.Parallel,
		Every:    journal.Interval{Duration: every, Ticks: s.EveryTicks},
		Always:   s.Always,
		Parallel: s.Parallel,
		Builtin:  s.Builtin,
		Schedule: s.Schedule,
	}
	if s.Source == "" {
		return sys, nil
	}

	imported, err := s.Variables.Import(ids)
	vars, ok := cmp.Or[any](imported, &schema.Object{}).(*schema.Object)
	if err != nil || !ok || slices.ContainsFunc(vars.Keys, isNotString) {
		return nil, fmt.Errorf("system %s has bad variables", names.Quote(s.Name))
	}
	sys.Script = &journal.Script{Source: s.Source, Vars: vars, File: "system " + names.Quote(s.Name), Line: 1}
	return sys, nil
}

// ApplySystems replaces the systems of m with the given ones. The game's own Go systems stay, in
// their order, and take the enabled state and timer of the listed system of the same name. With an
// error, ApplySystems returns the index of the system that caused it.
func ApplySystems(ids backend.IDs, m *journal.Meta, systems []System) (int, error) {
	for _, sys := range m.Systems {
		if sys.Run == nil {
			m.Drop(sys.Name)
		}
	}

	previous := -1 // the index in m.Systems of the system that was applied last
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

func isNotString(v any) bool {
	_, ok := v.(string)
	return !ok
}
