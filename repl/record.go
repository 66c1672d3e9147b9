package repl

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
		return func() error {
			if !c.foreign {
				c.note("this world records every component already")
				return nil
			}
			for _, name := range wanted {
				if !slices.ContainsFunc(c.records, func(p *probe) bool { return p.text == name && p.owner == c.session }) {
					c.records = append(c.records, &probe{text: name, owner: c.session})
				}
			}
			c.note("recording %s", strings.Join(spellAll(wanted, names.Quote), ", "))
			c.noteSampled()
			return nil
		}, nil
	}
}

func parseDropRecord(p *parser) planner {
	if p.Accept("all") {
		return plain(func(c *compiler) error { return c.dropRecords("") })(p)
	}
	name := p.Name("a component, or all")
	return plain(func(c *compiler) error {
		t, err := c.tx().Resolve(name.Value)
		if err != nil {
			return name.Wrap(err)
		}
		if !slices.ContainsFunc(c.records, func(p *probe) bool { return p.text == t.Name }) {
			return name.Errorf("%s is not being recorded", names.Quote(t.Name))
		}
		return c.dropRecords(t.Name)
	})(p)
}

// dropRecords stops recording one component, or with "" all.
func (c *compiler) dropRecords(name string) error {
	if c.readOnly() {
		return errReadOnly
	}
	c.records = slices.DeleteFunc(c.records, func(p *probe) bool {
		doomed := name == "" || p.text == name
		if doomed {
			c.note("stopped recording %s", names.Quote(p.text))
		}
		return doomed
	})
	return nil
}

// Recorded implements [control.Debugger].
func (in *interpreter) Recorded() (components []string, all bool) {
	for _, p := range in.records {
		components = append(components, p.text)
	}
	follow := func(p *probe) {
		if c := p.compiler; c != nil {
			components, all = append(components, ""), all || c.ReadsAny
			for _, t := range c.Reads {
				components = append(components, t.Name)
			}
		}
	}
	for _, b := range in.breaks {
		follow(&b.probe)
	}
	for _, w := range in.watches {
		follow(&w.probe)
	}
	return components, all
}

// recorded lists the game's own components that have a history while it runs freely.
func (c *compiler) recorded() []any {
	followed, all := c.Recorded()
	list := []any{}
	for _, t := range c.tx().Tables() {
		if t.External && (all || slices.Contains(followed, t.Name)) {
			list = append(list, t.Name)
		}
	}
	return list
}

// noteUnrecorded says why history may know nothing of a table or, with nil, of an entity.
func (c *compiler) noteUnrecorded(t *journal.Table) {
	switch {
	case c.sampled != "":
		c.note("the game's own components have a history only while you record them, and it is sampled")
	case c.foreign && t == nil:
		c.note("the game's own components have a history while you step, and if you record them")
	case c.foreign && t.External && !slices.Contains(c.recorded(), any(t.Name)):
		c.note("%s has a history only while you step; to follow it as the game runs: record %[1]s", names.Quote(t.Name))
	}
}
