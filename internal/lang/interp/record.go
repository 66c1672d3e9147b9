package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// A game that keeps its own components does not report its writes, so finding them costs time. While
// a large one runs freely, only some components therefore get a history: those that the record
// command names, and those that a breakpoint or a watch over many entities reads.

func parseRecord(p *parser) checker {
	components := p.nameList("a component")
	return func(c *compiler) (executor, error) {
		if len(components) == 1 && components[0].Value == "all" && c.tx().Table("all") == nil {
			return recordAll, nil
		}
		tables, err := resolveTables(c.tx(), components)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error {
			r.addRecords(tables)
			return nil
		}, nil
	}
}

// recordAll starts recording every component and resource that the game has now.
func recordAll(r *runner) error {
	var wanted []*journal.Table
	for _, t := range r.tx().Tables() {
		if t.External {
			wanted = append(wanted, t)
		}
	}
	r.addRecords(wanted)
	return nil
}

// addRecords starts recording components for this session. Each record is an observer whose text is
// the name of the component.
func (r *runner) addRecords(tables []*journal.Table) {
	if r.can(capability.FullHistory) {
		r.note("this world records every component already")
		return
	}
	for _, t := range tables {
		isDuplicate := func(record *observer) bool { return record.text == t.Name && record.owner == r.session }
		if !slices.ContainsFunc(r.interp.records, isDuplicate) {
			r.interp.records = append(r.interp.records, &observer{text: t.Name, owner: r.session})
		}
	}
	r.note("recording %s", journal.ListTables(tables))
	r.noteSampled()
}

func parseDropRecord(p *parser) checker {
	if p.Accept("all") {
		return withoutArguments(func(r *runner) error {
			return r.dropRecords(func(*observer) bool { return true })
		})(p)
	}
	name := p.componentName("a component, or all")
	return withoutArguments(func(r *runner) error {
		t, err := r.tx().Resolve(name.Value)
		if err != nil {
			return name.Wrap(err)
		}
		matches := func(record *observer) bool { return record.text == t.Name }
		if !slices.ContainsFunc(r.interp.records, matches) {
			return name.Errorf("%s is not being recorded", names.Quote(t.Name))
		}
		return r.dropRecords(matches)
	})(p)
}

// dropRecords drops the records that match, whichever session made them.
func (r *runner) dropRecords(matches func(*observer) bool) error {
	if r.readOnly() {
		return errReadOnly
	}
	for _, record := range r.interp.records {
		if matches(record) {
			r.note("stopped recording %s", names.Quote(record.text))
		}
	}
	r.interp.records = slices.DeleteFunc(r.interp.records, matches)
	return nil
}

// Recorded implements [core.Debugger].
func (in *interpreter) Recorded() (components []string, all bool) {
	for _, record := range in.records {
		components = append(components, record.text)
	}
	addReads := func(o *observer) {
		if o.compiler == nil { // the expression does not compile at present
			return
		}
		components = append(components, "") // the empty name stands for spawns and despawns
		for _, t := range o.compiler.Reads {
			components = append(components, t.Name)
		}
		all = all || o.compiler.ReadsAny
	}
	for _, b := range in.breaks {
		addReads(&b.observer)
	}
	for _, w := range in.watches {
		switch {
		case in.needsRecording(w):
			addReads(&w.observer)
		case in.needsOnlyNamedRows(w):
			components = append(components, "") // A name may pass to another entity.
		case w.owner == nil:
			components = append(components, "") // With no client, a game reports its ticks only while it records something.
		}
	}
	return components, all
}

// recordedComponents returns the names of the game's own components that get a history while the game
// runs freely.
func (r *runner) recordedComponents() []string {
	recorded, all := r.interp.Recorded()
	all = all || r.world.DefaultRecording() != core.NoDetail
	var list []string
	for _, t := range r.tx().Tables() {
		if t.External && (all || slices.Contains(recorded, t.Name)) {
			list = append(list, t.Name)
		}
	}
	return list
}
