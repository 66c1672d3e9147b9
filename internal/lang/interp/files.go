package interp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the commands source and save. The interpreter opens no file itself: it returns a
// result that asks the client to read or write one.

// maxIncludes limits the files that one script sources, counting repeats.
const maxIncludes = 1000

// FileUse is a file that a command, as it was written, asks the client to read or write.
type FileUse struct {
	syntax.File
	Purpose Purpose
	Force   bool
}

// Purpose says what a command wants a file for.
type Purpose uint8

// The purposes of a file.
const (
	ForSource Purpose = iota // a script that the client runs
	ForSave                  // a world that the client writes
	ForExport                // code or a script that the client writes
	forInline                // a script sourced inside a block, which is sent with the request
)

// Opener returns the script that "source path" means in the file from.
type Opener func(from, path string) (protocol.Source, error)

// sentSources returns an Opener for the scripts that came with a request.
func sentSources(req protocol.Request) Opener {
	return func(from, path string) (protocol.Source, error) {
		for _, src := range req.Sources {
			if src.From == from && src.Path == path {
				return src, nil
			}
		}
		return protocol.Source{}, fmt.Errorf("%s did not come with the request, and a world opens no file for a client", path)
	}
}

// fileName compiles the name of a file, which is written out or computed by an expression.
func (c *compiler) fileName(f syntax.File) (func() (string, error), error) {
	p, err := c.optionalValue(f.Expr)
	return func() (string, error) {
		if p == nil {
			return f.Path, nil
		}
		v, err := p.Eval()
		path, _ := v.(string)
		if err == nil && path == "" {
			err = p.Errorf("want the name of a file, got %s", schema.Brief(v))
		}
		return path, err
	}, err
}

// parseSource reads "source FILE". At the top level, the client runs the script a command at a
// time. Inside a block, the script becomes part of the block.
func parseSource(p *parser) planner {
	f := p.File()
	if p.blocks > 0 {
		return p.inlineSource(f)
	}
	if f.Expr == nil && p.readsFiles {
		// The client parses the script now only to find its errors early. The files that the
		// script uses belong to its own commands, and not to this one.
		before := len(p.fileUses)
		p.include(f)
		p.fileUses = p.fileUses[:before]
	}
	p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: ForSource})
	return planWithFile(f, func(r *runner, path string) error {
		r.emit(protocol.Include{Path: path})
		return nil
	})
}

// inlineSource parses the script in f as part of the enclosing block.
func (p *parser) inlineSource(f syntax.File) planner {
	if f.Expr != nil {
		p.Fail(f.Span, "inside a block, source needs the name of the file written out")
	}
	body := p.include(f)
	p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: forInline})
	return fixedPlan(func(r *runner) error {
		return r.afterTx(func() error { return r.runAll(body) })
	})
}

// include opens and parses the script in f.
func (p *parser) include(f syntax.File) []*statement {
	src, err := p.open(p.file, f.Path)
	p.included++
	switch {
	case err != nil:
		p.Fail(f.Span, "%w", err)
	case slices.Contains(p.files, src.File):
		p.Fail(f.Span, "%s sources itself", src.File)
	case p.included > maxIncludes || len(p.files) > syntax.MaxNesting:
		p.Fail(f.Span, "a script sources at most %d files, %d deep", maxIncludes, syntax.MaxNesting)
	}
	body, err := p.parseText(&syntax.Source{File: src.File, Line: 1, Text: src.Text}, true, (*parser).statements)
	if failure, ok := errors.AsType[*syntax.Error](err); ok {
		failure.Incomplete = false // Typing more at the prompt cannot finish a file.
		panic(failure)
	}
	return body
}

// inlined returns those of scripts that st sources inside its blocks.
func (st *statement) inlined(scripts []protocol.Source) []protocol.Source {
	return slices.DeleteFunc(slices.Clone(scripts), func(src protocol.Source) bool {
		return !slices.ContainsFunc(st.fileUses, func(use FileUse) bool {
			return use.Purpose == forInline && use.Src.File == src.From && use.Path == src.Path
		})
	})
}

// planWithFile returns a planner whose plan evaluates the name of f and passes it to run.
func planWithFile(f syntax.File, run func(r *runner, path string) error) planner {
	return func(c *compiler) (plan, error) {
		name, err := c.fileName(f)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error {
			path, err := name()
			if err != nil {
				return err
			}
			return run(r, path)
		}, nil
	}
}

// parseSave reads "save [FILE] [force]".
func parseSave(p *parser) planner {
	var f syntax.File
	if !p.AtEnd() {
		f = p.File()
	}
	force := p.Clause("force")
	if !force && f.Path != "" && strings.EqualFold(f.Text(), "force") {
		// In "save force", the word is not the name of a file.
		f = syntax.File{}
		force = true
	}
	if err := database.Check(f.Path); err != nil {
		p.Fail(f.Span, "%w", err)
	}
	p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: ForSave, Force: force})
	return planWithFile(f, func(r *runner, path string) error {
		return r.afterTx(func() error {
			// The session's lock has no budget. With one, a large world could never be saved.
			return r.session.locked(r.ctx, func() error { return r.emitSnapshot(path, force) })
		})
	})
}

// emitSnapshot gives the client the world to write to path. The caller holds the lock.
func (r *runner) emitSnapshot(path string, force bool) error {
	state := r.world.State()
	snapshot := protocol.Snapshot{
		Path:     path,
		Force:    force,
		Version:  state.Version,
		Database: state.Database,
		Origin:   r.world.Origin(),
	}
	if r.request.Streams {
		snapshot.Encoder = r.session
	} else {
		var text strings.Builder
		if err := worldfile.Save(r.ctx, r.world, &text); err != nil {
			return err
		}
		snapshot.World = text.String()
	}
	r.emit(snapshot)
	return nil
}
