package event

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Encoder writes a series of entries as events.
type Encoder struct {
	IDs backend.IDs
	// Previous is the state that the reader has so far. An event has only the systems, timers and
	// definitions that differ from it.
	Previous journal.Meta
	// Detailed selects the events of a recording. They name even a system run that changed nothing,
	// say how a system was run and what a component was renamed from, and leave out the old values.
	Detailed bool
}

// Encode writes the event for e, and a newline. e must have its new values.
func (enc *Encoder) Encode(out io.Writer, e *journal.Entry) error {
	ev := Event{
		Tick:   e.Tick(),
		By:     causeNames[e.Cause].by,
		Author: e.Name,
		Clock:  worldfile.ExportClock(enc.IDs, &e.After),
	}
	if enc.Detailed {
		ev.Run = causeNames[e.Cause].run
	}
	if IsClockOnly(e) && (!enc.Detailed || e.Name == "") {
		ev.By = byClock
		ev.Author = ""
	}
	ev.addSystems(enc.IDs, &enc.Previous, &e.After)
	if enc.Previous.Definitions != e.After.Definitions {
		ev.Definitions = worldfile.ExportScriptDefinitions(enc.IDs, e.After.Definitions)
	}
	enc.Previous = e.After

	// The event is encoded without its changes, which are then written into it one at a time.
	text, err := codec.Marshal(ev)
	if err != nil {
		return err
	}
	const opening = `"changes":[`
	split := bytes.Index(text, []byte(opening)) + len(opening)
	w := &changeWriter{out: bufio.NewWriter(out), ids: enc.IDs, detailed: enc.Detailed}
	_, w.err = w.out.Write(text[:split])
	w.writeRecords(e.Records)
	_, _ = w.out.Write(append(text[split:], '\n')) // Flush returns any error.
	return cmp.Or(w.err, w.out.Flush())
}

// changeWriter writes the items of an event's "changes". After an error it writes no more.
type changeWriter struct {
	out      *bufio.Writer
	ids      backend.IDs
	detailed bool
	count    int
	err      error
}

func (w *changeWriter) write(c Change) {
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
	var nameChanges []Change // These go last, so that an entity is spawned before it is named.
	for _, r := range records {
		switch r := r.(type) {
		case journal.Patches:
			w.writePatches(r)
		case journal.NameChange:
			nameChanges = append(nameChanges, Change{
				Op:     OpName,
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
func (ev *Event) addSystems(ids backend.IDs, previous, now *journal.Meta) {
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
				w.write(w.rowChange(p.Old, p.New, slot))
			case p.New.Has(slot):
				w.write(Change{Op: OpSpawn, Entity: w.ids.Format(e)})
			default:
				despawned = append(despawned, e)
			}
		}
	}
	for _, e := range despawned {
		w.write(Change{Op: OpDespawn, Entity: w.ids.Format(e)})
	}
}

// writeRedefinition drops the old definition, defines the new one, and adds all of its values.
func (w *changeWriter) writeRedefinition(r *journal.Redefinition) {
	if r.From != nil {
		w.write(Change{Op: OpDrop, Component: r.From.Name, Resource: r.From.Resource})
	}
	if r.To != nil {
		def := worldfile.ExportDefinition(w.ids, r.To.Component)
		define := Change{Op: OpDefine, Component: r.To.Name, Resource: r.To.Resource, Definition: &def}
		if w.detailed && r.From != nil && r.From.Name != r.To.Name {
			define.Replaces = r.From.Name
		}
		w.write(define)
	}
	for _, page := range r.New {
		for slot := range page.Present.Slots() {
			w.write(w.rowChange(nil, page, slot))
		}
	}
}

// rowChange returns the change of one slot between two versions of a page. before may be nil.
func (w *changeWriter) rowChange(before, after *column.Page, slot int) Change {
	layout := after.Layout
	enc := codec.Encoder{IDs: w.ids}
	c := Change{Op: OpSet, Component: layout.Name, Resource: layout.Resource}
	if !layout.Resource {
		c.Entity = w.ids.Format(column.EntityAt(after.N, slot))
	}
	switch {
	case !before.Has(slot):
		c.Op = OpAdd
	case !w.detailed:
		c.Old = enc.Append(nil, layout.Type, before.Get(slot, column.Whole))
	}
	if w.detailed && layout.Resource && c.Op == OpAdd {
		c.Definition = new(worldfile.ExportDefinition(w.ids, layout.Component))
	}
	if after.Has(slot) {
		c.New = enc.Append(nil, layout.Type, after.Get(slot, column.Whole))
	} else {
		c.Op = OpRemove
	}
	return c
}
