package repl

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// load is what the last good run of a reloaded script set up, outside once blocks.
type load struct {
	systems []*journal.Script
	breaks  []*breakpoint
	watches []*watch
}

// shelved stands in for an old system while a script is loaded again. It keeps the
// system's place and clock, and lets the new version change what the old one used.
var shelved = &journal.Script{}

// reloadCommand is a whole script that replaces its last version.
var reloadCommand = command{name: "reload", effect: edits}

// Reload runs the script in a file as one transaction, in place of the version
// that this connection last ran: systems, breakpoints and watches that it no longer
// has are dropped, and once blocks are skipped. After an error the last version
// stays in force. It returns the files that it read or tried to, path first.
func (s *Shell) Reload(ctx context.Context, path string, emit func(Result)) (files []string, err error) {
	src, err := readSource("", path)
	req := Request{Text: src.Text, File: src.File, Script: true, Reload: true, MaxRows: s.MaxRows}
	var script []*statement
	if err == nil {
		script, err = reading(nil, &req.Sources).request(req)
	}
	files = []string{path}
	for _, sourced := range req.Sources {
		files = append(files, sourced.File)
	}
	if err == nil {
		req, err = s.withoutPasswords(req, script[0])
	}
	if err != nil {
		return files, hidePasswords(clientError(err))
	}
	results, err := s.Conn.Exec(ctx, req)
	for _, result := range results {
		emit(result)
	}
	return files, hidePasswords(err)
}

// reload reads all of a script as one command.
func (p *parser) reload() *statement {
	start := p.Peek()
	p.inside, p.blocks = inReload, 1
	body := p.lines()
	return &statement{Span: p.Since(start.Span), command: &reloadCommand, prepare: func(c *compiler) (plan, error) {
		return func() error { return c.reloadWith(body) }, nil
	}}
}

func (c *compiler) reloadWith(body []*statement) error {
	old := c.session.loads[c.request.File]
	c.again = old != nil
	if old == nil {
		old = &load{}
	}
	c.breaks = without(c.breaks, old.breaks)
	c.watches = without(c.watches, old.watches)
	for _, sys := range c.tx().Meta.Systems {
		if slices.Contains(old.systems, sys.Script) {
			if err := c.tx().Meta.Put(&journal.System{Name: sys.Name, Every: sys.Every, Script: shelved}, "", ""); err != nil {
				return err
			}
		}
	}
	var now load
	if err := c.noting(&now, func() error { return c.runAll(body) }); err != nil {
		return err
	}
	for _, sys := range c.tx().Meta.Systems {
		if sys.Script == shelved {
			c.tx().Meta.Drop(sys.Name)
			c.note("dropped system %s", names.Quote(sys.Name))
		}
	}
	now.systems, now.breaks, now.watches = without(now.systems, c.once.systems), without(now.breaks, c.once.breaks), without(now.watches, c.once.watches)
	c.confirm = func(e *journal.Entry) string {
		c.session.loads[c.request.File] = &now
		return "loaded " + c.request.File + ": " + names.Count(e.Touched(), "entity") + " changed"
	}
	return nil
}

func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(some, item) })
}

// noting adds to into the systems, breakpoints and watches that fn sets up.
func (c *compiler) noting(into *load, fn func() error) error {
	systems, breaks, watches := c.tx().Meta.Systems, c.breaks, c.watches
	err := fn()
	for _, sys := range without(c.tx().Meta.Systems, systems) {
		into.systems = append(into.systems, sys.Script)
	}
	into.breaks, into.watches = append(into.breaks, without(c.breaks, breaks)...), append(into.watches, without(c.watches, watches)...)
	return err
}

func parseOnce(p *parser) planner {
	body := p.block()
	return func(c *compiler) (plan, error) {
		return func() error {
			run := func() error { return c.runBlock(body, nil) }
			switch {
			case !c.request.Reload:
				return c.afterwards(run)
			case c.again:
				return nil
			default:
				return c.noting(&c.once, run)
			}
		}, nil
	}
}
