package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the source command, and the file arguments that it shares with save and export.
// The interpreter opens no file itself: it returns a result that asks the client to read or write one.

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
	ForLoad                  // a save that the client reads just before it sends the command
)

// Opener returns the script that "source path" means in the file from.
type Opener func(from, path string) (message.Source, error)

// sentSources returns an Opener for the scripts that came with a request.
func sentSources(req message.Request) Opener {
	return func(from, path string) (message.Source, error) {
		for _, src := range req.Sources {
			if src.From == from && src.Path == path {
				return src, nil
			}
		}
		return message.Source{}, fmt.Errorf("%s did not come with the request, and a world opens no file for a client", path)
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
func parseSource(p *parser) checker {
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
	return checkerWithFile(f, func(r *runner, path string) error {
		r.emit(message.Include{Path: path})
		return nil
	})
}

// inlineSource parses the script in f as part of the enclosing block.
func (p *parser) inlineSource(f syntax.File) checker {
	if f.Expr != nil {
		p.Fail(f.Span, "inside a block, source needs the name of the file written out")
	}
	body := p.include(f)
	p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: forInline})
	return fixedChecker(func(r *runner) error {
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
func (st *statement) inlined(scripts []message.Source) []message.Source {
	return slices.DeleteFunc(slices.Clone(scripts), func(src message.Source) bool {
		return !slices.ContainsFunc(st.fileUses, func(use FileUse) bool {
			return use.Purpose == forInline && use.Src.File == src.From && use.Path == src.Path
		})
	})
}

// checkerWithFile returns a checker whose executor evaluates the name of f and passes it to run.
func checkerWithFile(f syntax.File, run func(r *runner, path string) error) checker {
	return func(c *compiler) (executor, error) {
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
