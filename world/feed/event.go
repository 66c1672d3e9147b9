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

// event is the JSON form of one journal entry. docs/feed.md describes its fields.
type event struct {
	Tick    int64                      `json:"tick"`
	By      string                     `json:"by"`
	Author  string                     `json:"author,omitzero"`
	Changes []change                   `json:"changes"`
	Clock   worldfile.Clock            `json:"clock"`
	Timers  map[string]worldfile.Timer `json:"timers,omitempty"` // only the timers that changed
	Systems []worldfile.System         `json:"systems,omitzero"` // all the systems, if any of them changed
}

// change is one item of an event's "changes".
type change struct {
	Op         string                `json:"op"`
	Entity     string                `json:"entity,omitzero"`
	Component  string                `json:"component,omitzero"`
	Resource   bool                  `json:"resource,omitzero"`
	Old        jsontext.Value        `json:"old,omitzero"`
	New        jsontext.Value        `json:"new,omitzero"`
	Definition *worldfile.Definition `json:"definition,omitzero"`
}

// These are the values of a change's "op".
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

// causes gives the value of an event's "by".
var causes = map[journal.Cause]string{
	journal.ByUser:   "user",
	journal.ByGame:   "game",
	journal.ByRewind: "rewind",
	journal.ByTick:   "system",
	journal.ByStep:   "system",
	journal.ByAlways: "system",
}

// encodeEvent returns the JSON event for e. Systems and timers are included only where they differ
// from previous, the state in the reader's last event.
func encodeEvent(ids backend.IDs, previous *journal.Meta, e *journal.Entry) ([]byte, error) {
	ev := event{
		Tick:   e.Tick(),
		By:     causes[e.Cause],
		Author: e.Name,
		Clock:  worldfile.ExportClock(ids, &e.After),
	}
	if isClockOnly(e) {
		ev.By = "clock"
		ev.Author = ""
	}
	ev.addSystems(ids, previous, &e.After)

	var nameChanges []change // These go last, so that an entity is spawned before it is named.
	for _, r := range e.Records {
		switch r := r.(type) {
		case journal.Patches:
			ev.addPatches(ids, r)
		case journal.NameChange:
			nameChanges = append(nameChanges, change{
				Op:     opName,
				Entity: ids.Format(r.Entity),
				Old:    codec.AppendString(nil, r.Old),
				New:    codec.AppendString(nil, r.New),
			})
		case *journal.Redefinition:
			ev.addRedefinition(ids, r)
		}
	}
	ev.Changes = append(ev.Changes, nameChanges...)
	return codec.Marshal(ev)
}

// addSystems adds all the systems if any was added, removed, edited or toggled. Otherwise it adds
// only the timers that changed.
func (ev *event) addSystems(ids backend.IDs, previous, now *journal.Meta) {
	if !slices.Equal(previous.Systems, now.Systems) || !maps.Equal(previous.Disabled, now.Disabled) {
		ev.Systems = worldfile.ExportSystems(ids, now)
		return
	}
	ev.Timers = map[string]worldfile.Timer{}
	for _, sys := range now.Systems {
		if timer := now.Timers[sys.Name]; timer != previous.Timers[sys.Name] {
			ev.Timers[sys.Name] = worldfile.Timer(timer)
		}
	}
}

// addPatches adds a change for each patched row. Despawns go last, after the removal of the
// entities' components.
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

// addRedefinition drops the old definition, defines the new one, and adds all of its values.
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

// rowChange returns the change of one slot between two versions of a page. before may be nil.
func rowChange(ids backend.IDs, before, after *column.Page, slot int) change {
	layout := after.Layout
	enc := codec.Encoder{IDs: ids}
	c := change{Op: opSet, Component: layout.Name, Resource: layout.Resource}
	if !layout.Resource {
		c.Entity = ids.Format(column.EntityAt(after.N, slot))
	}
	if before.Has(slot) {
		c.Old = enc.Append(nil, layout.Type, before.Get(slot, column.Whole))
	} else {
		c.Op = opAdd
	}
	if after.Has(slot) {
		c.New = enc.Append(nil, layout.Type, after.Get(slot, column.Whole))
	} else {
		c.Op = opRemove
	}
	return c
}
