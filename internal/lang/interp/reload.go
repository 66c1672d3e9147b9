package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// scriptSetup is what the last good run of a reloaded script set up, outside once blocks.
type scriptSetup struct {
	systems []*journal.Script
	breaks  []*breakpoint
	watches []*watch
}

// placeholderScript stands in for an old system while a script is loaded again. It keeps the
// system's place and clock, and lets the new version change what the old one used.
var placeholderScript = &journal.Script{}

// reloadCommand is a whole script that replaces its last version.
var reloadCommand = command{name: "reload", effect: effectEdit}

// reload reads all of a script as one command.
func (p *parser) reload() *statement {
	start := p.Peek()
	p.inside, p.blocks = inReload, 1
	body := p.lines()
	return &statement{Span: p.Since(start.Span), command: &reloadCommand, planner: func(c *compiler) (plan, error) {
		return func(r *runner) error { return r.reloadWith(body) }, nil
	}}
}

func (r *runner) reloadWith(body []*statement) error {
	old := r.session.reloads[r.request.File]
	r.reloadedBefore = old != nil
	if old == nil {
		old = &scriptSetup{}
	}
	r.interp.breaks = without(r.interp.breaks, old.breaks)
	r.interp.watches = without(r.interp.watches, old.watches)
	for _, sys := range r.tx().Meta.Systems {
		if slices.Contains(old.systems, sys.Script) {
			if err := r.tx().Meta.Put(&journal.System{Name: sys.Name, Every: sys.Every, Script: placeholderScript}, "", ""); err != nil {
				return err
			}
		}
	}
	var now scriptSetup
	if err := r.trackSetup(&now, func() error { return r.runAll(body) }); err != nil {
		return err
	}
	for _, sys := range r.tx().Meta.Systems {
		if sys.Script == placeholderScript {
			r.tx().Meta.Drop(sys.Name)
			r.note("dropped system %s", names.Quote(sys.Name))
		}
	}
	now.systems, now.breaks, now.watches = without(now.systems, r.onceSetup.systems), without(now.breaks, r.onceSetup.breaks), without(now.watches, r.onceSetup.watches)
	r.confirmation = func(e *journal.Entry) string {
		r.session.reloads[r.request.File] = &now
		return "loaded " + r.request.File + ": " + names.Count(e.Touched(), "entity") + " changed"
	}
	return nil
}

func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(some, item) })
}

// trackSetup adds to into the systems, breakpoints and watches that fn sets up.
func (r *runner) trackSetup(into *scriptSetup, fn func() error) error {
	systems, breaks, watches := r.tx().Meta.Systems, r.interp.breaks, r.interp.watches
	err := fn()
	for _, sys := range without(r.tx().Meta.Systems, systems) {
		into.systems = append(into.systems, sys.Script)
	}
	into.breaks, into.watches = append(into.breaks, without(r.interp.breaks, breaks)...), append(into.watches, without(r.interp.watches, watches)...)
	return err
}

func parseOnce(p *parser) planner {
	body := p.block()
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			run := func() error { return r.runBlock(body, nil) }
			switch {
			case !r.request.Reload:
				return r.afterTx(run)
			case r.reloadedBefore:
				return nil
			default:
				return r.trackSetup(&r.onceSetup, run)
			}
		}, nil
	}
}
