package interp

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

func parseRecord(p *parser) planner {
	components := p.nameList("a component")
	return func(c *compiler) (plan, error) {
		var wanted []string
		for _, name := range components {
			t, err := c.tx().Resolve(name.Value)
			if err != nil {
				return nil, name.Wrap(err)
			}
			wanted = append(wanted, t.Name)
		}
		return func(r *runner) error {
			if !r.interp.external {
				r.note("this world records every component already")
				return nil
			}
			for _, name := range wanted {
				if !slices.ContainsFunc(r.interp.records, func(p *observer) bool { return p.text == name && p.owner == r.session }) {
					r.interp.records = append(r.interp.records, &observer{text: name, owner: r.session})
				}
			}
			r.note("recording %s", strings.Join(mapStrings(wanted, names.Quote), ", "))
			r.noteSampled()
			return nil
		}, nil
	}
}

func parseDropRecord(p *parser) planner {
	if p.Accept("all") {
		return withoutArguments(func(r *runner) error { return r.dropRecords("") })(p)
	}
	name := p.Name("a component, or all")
	return withoutArguments(func(r *runner) error {
		t, err := r.tx().Resolve(name.Value)
		if err != nil {
			return name.Wrap(err)
		}
		if !slices.ContainsFunc(r.interp.records, func(p *observer) bool { return p.text == t.Name }) {
			return name.Errorf("%s is not being recorded", names.Quote(t.Name))
		}
		return r.dropRecords(t.Name)
	})(p)
}

// dropRecords stops recording one component, or with "" all.
func (r *runner) dropRecords(name string) error {
	if r.readOnly() {
		return errReadOnly
	}
	r.interp.records = slices.DeleteFunc(r.interp.records, func(p *observer) bool {
		doomed := name == "" || p.text == name
		if doomed {
			r.note("stopped recording %s", names.Quote(p.text))
		}
		return doomed
	})
	return nil
}

// Recorded implements [core.Debugger].
func (in *interpreter) Recorded() (components []string, all bool) {
	for _, p := range in.records {
		components = append(components, p.text)
	}
	follow := func(p *observer) {
		if c := p.compiler; c != nil {
			components, all = append(components, ""), all || c.ReadsAny
			for _, t := range c.Reads {
				components = append(components, t.Name)
			}
		}
	}
	for _, b := range in.breaks {
		follow(&b.observer)
	}
	for _, w := range in.watches {
		follow(&w.observer)
	}
	return components, all
}

// recorded lists the game's own components that have a history while it runs freely.
func (r *runner) recorded() []any {
	followed, all := r.interp.Recorded()
	list := []any{}
	for _, t := range r.tx().Tables() {
		if t.External && (all || slices.Contains(followed, t.Name)) {
			list = append(list, t.Name)
		}
	}
	return list
}

// noteUnrecorded says why history may know nothing of a table or, with nil, of an entity.
func (r *runner) noteUnrecorded(t *journal.Table) {
	switch {
	case r.interp.sampledBackend != "":
		r.note("the game's own components have a history only while you record them, and it is sampled")
	case r.interp.external && t == nil:
		r.note("the game's own components have a history while you step, and if you record them")
	case r.interp.external && t.External && !slices.Contains(r.recorded(), any(t.Name)):
		r.note("%s has a history only while you step; to follow it as the game runs: record %[1]s", names.Quote(t.Name))
	}
}
