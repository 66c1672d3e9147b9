package interp

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// bytesPerLoadedByte is about how much memory each byte of a save takes while it is being loaded.
const bytesPerLoadedByte = 4

// parseLoad reads "load FILE". The client sends the file's text with the request. That text is parsed
// here, before the world's lock is taken.
func parseLoad(p *parser) checker {
	f := p.File()
	if f.Expr != nil {
		p.Fail(f.Span, "load needs the name of the file written out")
	}
	p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: ForLoad})
	p.editCommands++

	var saved *core.World
	var err error
	if p.hasSentFiles {
		saved, err = p.openSave(f)
	}
	return func(c *compiler) (executor, error) {
		c.edits = true
		return func(r *runner) error { return r.load(saved, f) }, f.Wrap(err)
	}
}

// openSave loads a file that came with the request into a world of its own.
func (p *parser) openSave(f syntax.File) (*core.World, error) {
	src, err := p.open(p.file, f.Path)
	if err != nil {
		return nil, err
	}
	if err := p.meter.Reserve(budget.Product(len(src.Text), bytesPerLoadedByte)); err != nil {
		return nil, err
	}
	options := core.DefaultOptions()
	options.NoHistory = true
	saved := core.New(options)
	if err := savefile.Load(saved, strings.NewReader(src.Text)); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return saved, nil
}

// load replaces the world's data with that of saved, which no other goroutine uses.
func (r *runner) load(saved *core.World, f syntax.File) error {
	return saved.View(r.ctx, func(from *journal.Tx) error {
		r.confirm("loaded %s from %s", names.Count(from.Len(from.Entities()), "entity"), f.Path)
		return f.Wrap(r.tx().ReplaceData(from))
	})
}
