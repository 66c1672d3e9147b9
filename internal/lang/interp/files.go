package interp

import (
	"errors"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// maxIncludes bounds the files that one script sources, counting repeats.
const maxIncludes = 1000

// FileUse is a file that a command, as it was written, has the client read or write.
type FileUse struct {
	syntax.File
	Purpose Purpose
	Force   bool
}

type Purpose uint8

const (
	ForSource Purpose = iota
	ForSave
	ForExport
	forInline // a source inside a block, which goes with the request
)

// fileName compiles the name of a file.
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

// parseSource leaves a source at the top level to the client, so that the script
// runs a command at a time there. Inside a block, the script becomes part of it.
func parseSource(p *parser) planner {
	f := p.File()
	var body []*statement
	before := len(p.fileUses)
	if f.Expr == nil && (p.blocks > 0 || p.readsFiles) {
		body = p.include(f)
	} else if p.blocks > 0 {
		p.Fail(f.Span, "inside a block, source needs the name of the file written out")
	}
	inline := p.blocks > 0
	if inline {
		p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: forInline})
	} else { // its commands come back one at a time
		p.fileUses = append(p.fileUses[:before], FileUse{File: f})
	}
	return func(c *compiler) (plan, error) {
		name, err := c.fileName(f)
		return func(r *runner) error {
			if inline {
				return r.afterTx(func() error { return r.runAll(body) })
			}
			path, err := name()
			if err == nil {
				r.emit(protocol.Include{Path: path})
			}
			return err
		}, err
	}
}

// inlined returns those of the scripts that are part of st.
func (st *statement) inlined(scripts []protocol.Source) []protocol.Source {
	return slices.DeleteFunc(slices.Clone(scripts), func(src protocol.Source) bool {
		return !slices.ContainsFunc(st.fileUses, func(use FileUse) bool {
			return use.Purpose == forInline && use.Src.File == src.From && use.Path == src.Path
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
	p.fileUses = append(p.fileUses, FileUse{f, ForSave, force})
	return func(c *compiler) (plan, error) {
		name, err := c.fileName(f)
		return func(r *runner) error {
			path, err := name()
			if err != nil {
				return err
			}
			return r.afterTx(func() error {
				// A budget would leave a large world with no way to be saved.
				return r.session.locked(r.ctx, func() error {
					state := r.world.State()
					snapshot := protocol.Snapshot{Path: path, Force: force, Version: state.Version, Database: state.Database}
					local := protocol.Local{Origin: r.world.Origin()}
					var text strings.Builder
					if protocol.MayStream(r.request) {
						local.Encoder = r.session
					} else if err := worldfile.Save(r.ctx, r.world, &text); err != nil {
						return err
					}
					snapshot.World = text.String()
					protocol.SetLocal(&snapshot, local)
					r.emit(snapshot)
					return nil
				})
			})
		}, err
	}
}
