package repl

import (
	"errors"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// maxIncludes bounds the files that one script sources, counting repeats.
const maxIncludes = 1000

// fileUse is a file that a command, as it was written, has the client read or write.
type fileUse struct {
	syntax.File
	purpose purpose
	force   bool
}

type purpose uint8

const (
	sources purpose = iota
	saves
	exports
	inlines // a source inside a block, which goes with the request
)

// fileName compiles the name of a file.
func (c *compiler) fileName(f syntax.File) (func() (string, error), error) {
	p, err := c.maybe(f.Expr)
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

// parseSource leaves a source at the top level to the client, so that the script
// runs a command at a time there. Inside a block, the script becomes part of it.
func parseSource(p *parser) planner {
	f := p.File()
	var body []*statement
	before := len(p.uses)
	if f.Expr == nil && (p.blocks > 0 || p.readsFiles) {
		body = p.include(f)
	} else if p.blocks > 0 {
		p.Fail(f.Span, "inside a block, source needs the name of the file written out")
	}
	inline := p.blocks > 0
	if inline {
		p.uses = append(p.uses, fileUse{File: f, purpose: inlines})
	} else { // its commands come back one at a time
		p.uses = append(p.uses[:before], fileUse{File: f})
	}
	return func(c *compiler) (plan, error) {
		name, err := c.fileName(f)
		return func() error {
			if inline {
				return c.afterwards(func() error { return c.runAll(body) })
			}
			path, err := name()
			if err == nil {
				c.emit(Include{path})
			}
			return err
		}, err
	}
}

// inlined returns those of the scripts that are part of st.
func (st *statement) inlined(scripts []Source) []Source {
	return slices.DeleteFunc(slices.Clone(scripts), func(src Source) bool {
		return !slices.ContainsFunc(st.uses, func(use fileUse) bool {
			return use.purpose == inlines && use.Src.File == src.From && use.Path == src.Path
		})
	})
}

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
	body, err := p.parse(&syntax.Source{File: src.File, Line: 1, Text: src.Text}, true, false)
	if failure, ok := errors.AsType[*syntax.Error](err); ok {
		failure.Incomplete = false // no more typing will finish a file
		panic(failure)
	}
	return body
}

func parseSave(p *parser) planner {
	var f syntax.File
	if !p.AtEnd() {
		f = p.File()
	}
	force := p.Clause("force")
	if !force && f.Path != "" && strings.EqualFold(f.Text(), "force") {
		f, force = syntax.File{}, true
	}
	if err := database.Check(f.Path); err != nil {
		p.Fail(f.Span, "%w", err)
	}
	p.uses = append(p.uses, fileUse{f, saves, force})
	return func(c *compiler) (plan, error) {
		name, err := c.fileName(f)
		return func() error {
			path, err := name()
			if err != nil {
				return err
			}
			return c.afterwards(func() error {
				// A budget would leave a large world with no way to be saved.
				return c.session.locked(c.ctx, func() error {
					state := c.control.State()
					snapshot := Snapshot{Path: path, Force: force, Version: state.Version, Database: state.Database, origin: c.control.Origin()}
					var text strings.Builder
					if c.request.streams {
						snapshot.from = c.session
					} else if err := worldfile.Save(c.ctx, c.control, &text); err != nil {
						return err
					}
					snapshot.World = text.String()
					c.emit(snapshot)
					return nil
				})
			})
		}, err
	}
}
