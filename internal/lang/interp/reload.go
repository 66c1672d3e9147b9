package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file reloads a watched script: the new version runs as one transaction, and replaces what
// the previous version set up.

// scriptSetup lists the systems, definitions, breakpoints and watches that a script created.
type scriptSetup struct {
	systems     []*journal.Script
	definitions []*journal.Definition
	breaks      []*breakpoint
	watches     []*watch
}

// placeholderScript stands in for an old system during a reload. It keeps the system's position
// and clock, and lets the new version redefine the components that the old one used.
var placeholderScript = &journal.Script{}

// reloadCommand is the command of a statement that holds a whole watched script.
var reloadCommand = command{name: "reload", effect: effectEdit}

// reloadScript reads a whole script as a single statement.
func (p *parser) reloadScript() []*statement {
	start := p.Peek()
	p.inside = inReload
	p.blocks = 1
	body := p.statements()
	return []*statement{{
		Span:    p.Since(start.Span),
		command: &reloadCommand,
		checker: fixedChecker(func(r *runner) error { return r.reload(body) }),
	}}
}

// reload runs body in place of the previous version of the request's file.
func (r *runner) reload(body []*statement) error {
	file := r.request.File
	previous := r.session.reloads[file]
	r.reloadedBefore = previous != nil
	if previous != nil {
		if err := r.retireSetup(previous); err != nil {
			return err
		}
	}

	var current scriptSetup
	if err := r.trackSetup(&current, func() error { return r.runAll(body) }); err != nil {
		return err
	}
	r.dropPlaceholders()
	if previous != nil {
		if err := r.dropStaleDefinitions(previous.definitions); err != nil {
			return err
		}
	}

	// What once blocks set up must survive the next reload, which skips them.
	current.systems = without(current.systems, r.onceSetup.systems)
	current.definitions = without(current.definitions, r.onceSetup.definitions)
	current.breaks = without(current.breaks, r.onceSetup.breaks)
	current.watches = without(current.watches, r.onceSetup.watches)

	// The confirmation is called only after a commit, so a failed reload keeps the previous setup.
	r.confirmation = func(e *journal.Entry) string {
		r.session.reloads[file] = &current
		return "loaded " + file + ": " + names.Count(e.Touched(), "entity") + " changed"
	}
	return nil
}

// retireSetup removes the breakpoints and watches of old, and replaces its systems with placeholders.
func (r *runner) retireSetup(old *scriptSetup) error {
	r.interp.breaks = without(r.interp.breaks, old.breaks)
	r.interp.watches = without(r.interp.watches, old.watches)
	meta := &r.tx().Meta
	for _, sys := range meta.Systems {
		if !slices.Contains(old.systems, sys.Script) {
			continue
		}
		placeholder := &journal.System{Name: sys.Name, Every: sys.Every, Script: placeholderScript}
		if err := meta.Put(placeholder, "", ""); err != nil {
			return err
		}
	}
	return nil
}

// dropPlaceholders drops the systems that the new version did not define again.
func (r *runner) dropPlaceholders() {
	meta := &r.tx().Meta
	for _, sys := range meta.Systems {
		if sys.Script == placeholderScript {
			meta.Drop(sys.Name)
			r.note("dropped system %s", names.Quote(sys.Name))
		}
	}
}

// dropStaleDefinitions drops the functions, procedures and prefabs of the previous version that the
// new version did not define again.
func (r *runner) dropStaleDefinitions(previous []*journal.Definition) error {
	var stale []*journal.Definition
	for _, def := range previous {
		if r.tx().Meta.Definitions.Get(def.Kind, def.Name) == def {
			stale = append(stale, def)
			r.note("dropped %s", def)
		}
	}
	if stale == nil {
		return nil
	}
	return r.dropDefinitions(stale)
}

// trackSetup calls fn, and adds the systems, breakpoints and watches that fn creates to setup.
func (r *runner) trackSetup(setup *scriptSetup, fn func() error) error {
	systems := r.tx().Meta.Systems
	definitions := r.tx().Meta.Definitions.All()
	breaks := r.interp.breaks
	watches := r.interp.watches

	err := fn()

	for _, sys := range without(r.tx().Meta.Systems, systems) {
		setup.systems = append(setup.systems, sys.Script)
	}
	setup.definitions = append(setup.definitions, without(r.tx().Meta.Definitions.All(), definitions)...)
	setup.breaks = append(setup.breaks, without(r.interp.breaks, breaks)...)
	setup.watches = append(setup.watches, without(r.interp.watches, watches)...)
	return err
}

// without returns a copy of all that lacks the items in excluded.
func without[T comparable](all, excluded []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(excluded, item) })
}

// parseOnce reads "once { commands }".
func parseOnce(p *parser) checker {
	body := p.block()
	return fixedChecker(func(r *runner) error {
		run := func() error { return r.runBlock(body, nil) }
		switch {
		case !r.request.Reload:
			return r.afterTx(run)
		case r.reloadedBefore:
			return nil
		default:
			return r.trackSetup(&r.onceSetup, run)
		}
	})
}
