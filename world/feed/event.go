package feed

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

type event struct {
	Tick    int64                      `json:"tick"`
	By      string                     `json:"by"`
	Author  string                     `json:"author,omitzero"`
	Changes []change                   `json:"changes"`
	Clock   worldfile.Clock            `json:"clock"`
	Timers  map[string]worldfile.Timer `json:"timers,omitempty"` // those that changed
	Systems []worldfile.System         `json:"systems,omitzero"` // all, if any changed
}

type change struct {
	Op         string                `json:"op"`
	Entity     string                `json:"entity,omitzero"`
	Component  string                `json:"component,omitzero"`
	Resource   bool                  `json:"resource,omitzero"`
	Old        jsontext.Value        `json:"old,omitzero"`
	New        jsontext.Value        `json:"new,omitzero"`
	Definition *worldfile.Definition `json:"definition,omitzero"`
}

const (
	opSpawn   = "spawn"
	opDespawn = "despawn"
	opAdd     = "add"
	opSet     = "set"
	opRemove  = "remove"
	opName    = "name"
	opDefine  = "define"
	opDrop    = "drop"
)

var causes = map[journal.Cause]string{
	journal.ByUser: "user", journal.ByGame: "game", journal.ByRewind: "rewind",
	journal.ByTick: "system", journal.ByStep: "system", journal.ByAlways: "system",
}

// encodeEvent describes e to a reader who last saw the state told.
func encodeEvent(ids backend.IDs, told *journal.Meta, e *journal.Entry) ([]byte, error) {
	now := &e.After
	ev := event{Tick: e.Tick(), By: causes[e.Cause], Author: e.Name, Clock: worldfile.ExportClock(ids, now)}
	if isClockOnly(e) {
		ev.By, ev.Author = "clock", ""
	}
	if !slices.Equal(told.Systems, now.Systems) || !maps.Equal(told.Disabled, now.Disabled) {
		ev.Systems = worldfile.ExportSystems(ids, now)
	} else {
		ev.Timers = map[string]worldfile.Timer{}
		for _, sys := range now.Systems {
			if timer := now.Timers[sys.Name]; timer != told.Timers[sys.Name] {
				ev.Timers[sys.Name] = worldfile.Timer(timer)
			}
		}
	}
	var namings []change // last, so that they follow the spawn of what they name
	for _, r := range e.Records {
		switch r := r.(type) {
		case journal.Patches:
			ev.addPatches(ids, r)
		case journal.NameChange:
			namings = append(namings, change{
				Op: opName, Entity: ids.Format(r.Entity), Old: codec.AppendString(nil, r.Old), New: codec.AppendString(nil, r.New),
			})
		case *journal.Redefinition:
			ev.addRedefinition(ids, r)
		}
	}
	ev.Changes = append(ev.Changes, namings...)
	return codec.Marshal(ev)
}

// addPatches lists despawns last, after the removal of their components.
func (ev *event) addPatches(ids backend.IDs, patches journal.Patches) {
	var despawns []change
	for i := range patches {
		p := &patches[i]
		for slot := range p.Rows.Slots() {
			id := ids.Format(column.EntityAt(p.New.N, slot))
			switch {
			case p.New.Layout != backend.Alive:
				ev.Changes = append(ev.Changes, rowChange(ids, p.Old, p.New, slot))
			case p.New.Has(slot):
				ev.Changes = append(ev.Changes, change{Op: opSpawn, Entity: id})
			default:
				despawns = append(despawns, change{Op: opDespawn, Entity: id})
			}
		}
	}
	ev.Changes = append(ev.Changes, despawns...)
}

func (ev *event) addRedefinition(ids backend.IDs, r *journal.Redefinition) {
	if r.From != nil {
		ev.Changes = append(ev.Changes, change{Op: opDrop, Component: r.From.Name, Resource: r.From.Resource})
	}
	if r.To != nil {
		def := worldfile.ExportDefinition(ids, r.To.Component)
		ev.Changes = append(ev.Changes, change{Op: opDefine, Component: r.To.Name, Resource: r.To.Resource, Definition: &def})
	}
	for _, page := range r.New {
		for slot := range page.Present.Slots() {
			ev.Changes = append(ev.Changes, rowChange(ids, nil, page, slot))
		}
	}
}

func rowChange(ids backend.IDs, before, after *column.Page, slot int) change {
	l, enc := after.Layout, codec.Encoder{IDs: ids}
	c := change{Op: opSet, Component: l.Name, Resource: l.Resource}
	if !l.Resource {
		c.Entity = ids.Format(column.EntityAt(after.N, slot))
	}
	if before.Has(slot) {
		c.Old = enc.Append(nil, l.Type, before.Get(slot, column.Whole))
	} else {
		c.Op = opAdd
	}
	if after.Has(slot) {
		c.New = enc.Append(nil, l.Type, after.Get(slot, column.Whole))
	} else {
		c.Op = opRemove
	}
	return c
}
