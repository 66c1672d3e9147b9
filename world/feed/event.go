package feed

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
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
	// Definitions holds all the functions, procedures and prefabs, if any of them changed.
	Definitions []worldfile.ScriptDefinition `json:"definitions,omitzero"`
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

// writeEvent writes the JSON event for e, and a newline. Systems and timers are included only where
// they differ from previous, the state in the reader's last event.
func writeEvent(out io.Writer, ids backend.IDs, previous *journal.Meta, e *journal.Entry) error {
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
	if previous.Definitions != e.After.Definitions {
		ev.Definitions = worldfile.ExportScriptDefinitions(ids, e.After.Definitions)
	}

	// The event is encoded without its changes, which are then written into it one at a time.
	text, err := codec.Marshal(ev)
	if err != nil {
		return err
	}
	const opening = `"changes":[`
	split := bytes.Index(text, []byte(opening)) + len(opening)
	w := &changeWriter{out: bufio.NewWriter(out), ids: ids}
	_, w.err = w.out.Write(text[:split])
	w.writeRecords(e.Records)
	_, _ = w.out.Write(append(text[split:], '\n')) // Flush returns any error.
	return cmp.Or(w.err, w.out.Flush())
}

// changeWriter writes the items of an event's "changes". After an error it writes no more.
type changeWriter struct {
	out   *bufio.Writer
	ids   backend.IDs
	count int
	err   error
}

func (w *changeWriter) write(c change) {
	if w.err != nil {
		return
	}
	var text []byte
	if text, w.err = codec.Marshal(c); w.err != nil {
		return
	}
	if w.count > 0 {
		_ = w.out.WriteByte(',') // The next write returns any error.
	}
	w.count++
	_, w.err = w.out.Write(text)
}

func (w *changeWriter) writeRecords(records []journal.Record) {
	var nameChanges []change // These go last, so that an entity is spawned before it is named.
	for _, r := range records {
		switch r := r.(type) {
		case journal.Patches:
			w.writePatches(r)
		case journal.NameChange:
			nameChanges = append(nameChanges, change{
				Op:     opName,
				Entity: w.ids.Format(r.Entity),
				Old:    codec.AppendString(nil, r.Old),
				New:    codec.AppendString(nil, r.New),
			})
		case *journal.Redefinition:
			w.writeRedefinition(r)
		}
	}
	for _, c := range nameChanges {
		w.write(c)
	}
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

// writePatches writes a change for each patched row. Despawns go last, after the removal of the
// entities' components.
func (w *changeWriter) writePatches(patches journal.Patches) {
	var despawned []schema.Entity
	for i := 0; i < len(patches) && w.err == nil; i++ {
		p := &patches[i]
		for slot := range p.Rows.Slots() {
			e := column.EntityAt(p.New.N, slot)
			switch {
			case p.New.Layout != backend.Alive:
				w.write(rowChange(w.ids, p.Old, p.New, slot))
			case p.New.Has(slot):
				w.write(change{Op: opSpawn, Entity: w.ids.Format(e)})
			default:
				despawned = append(despawned, e)
			}
		}
	}
	for _, e := range despawned {
		w.write(change{Op: opDespawn, Entity: w.ids.Format(e)})
	}
}

// writeRedefinition drops the old definition, defines the new one, and adds all of its values.
func (w *changeWriter) writeRedefinition(r *journal.Redefinition) {
	if r.From != nil {
		w.write(change{Op: opDrop, Component: r.From.Name, Resource: r.From.Resource})
	}
	if r.To != nil {
		def := worldfile.ExportDefinition(w.ids, r.To.Component)
		w.write(change{Op: opDefine, Component: r.To.Name, Resource: r.To.Resource, Definition: &def})
	}
	for _, page := range r.New {
		for slot := range page.Present.Slots() {
			w.write(rowChange(w.ids, nil, page, slot))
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
