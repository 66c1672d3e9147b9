package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the command fn, and what functions, procedures and prefabs share: storing, listing
// and dropping a definition.

func parseFunction(p *parser) checker {
	start := p.word
	outer := p.inside
	p.inside = inFunction
	signature, _ := p.Function()
	p.inside = outer
	source := p.Since(start)

	name := signature.Name
	if slices.Contains(query.FunctionNames(), name.Value) {
		p.Fail(name.Span, "%s is a built-in function; choose another name", name.Value)
	}
	return fixedChecker(func(r *runner) error {
		def := r.newDefinition(journal.Function, signature, source)
		return r.putDefinition(def, func() error { return newCompiler(r).CheckFunction(def, name.Span) })
	})
}

// newDefinition returns the definition of a function or procedure, which captures the variables
// that its source mentions.
func (r *runner) newDefinition(kind journal.DefinitionKind, signature syntax.Signature, source syntax.Span) *journal.Definition {
	captured := &schema.Object{}
	tokens := syntax.Tokens(source.Text())
	for i := 2; i < len(tokens); i++ { // The first two tokens are the command and the name.
		name := tokens[i].Text()
		v, isVariable := r.env.Scope.Lookup(name)
		if isVariable && !tokens[i-1].Is(".") && !slices.Contains(signature.Parameters, name) {
			captured = captured.With(name, r.env.Read(v))
		}
	}
	return &journal.Definition{
		Kind:       kind,
		Name:       signature.Name.Value,
		Script:     *storedScript(source, captured.Sorted()),
		Components: &schema.Object{},
	}
}

// putDefinition adds or replaces a definition, and then calls check to validate it.
func (r *runner) putDefinition(def *journal.Definition, check func() error) error {
	if err := r.tx().Meter.Reserve(def.Bytes()); err != nil {
		return err
	}
	meta := &r.tx().Meta
	if meta.Definitions.Get(def.Kind, def.Name) == nil {
		r.confirm("defined %s", def)
		meta.Definitions = meta.Definitions.With(def)
		return check()
	}

	r.confirm("redefined %s", def)
	// A system that breaks is only a warning, since it cannot be changed until the definition has.
	brokenSystem, err := r.changeSchema(nil, func() error {
		meta.Definitions = meta.Definitions.With(def)
		return check()
	})
	if err != nil {
		return err
	}
	if brokenSystem != nil {
		r.warn("%v", brokenSystem)
	}
	return r.refreshSystemAccess()
}

// refreshSystemAccess infers again what each script system reads and writes, which depends on the
// functions, procedures and prefabs that it uses.
func (r *runner) refreshSystemAccess() error {
	meta := &r.tx().Meta
	for _, sys := range meta.Systems {
		if sys.Script == nil {
			continue
		}
		analysis, err := r.analyzeScript(sys.Script)
		if err != nil || analysis.declared.Reads != nil || analysis.declared.Writes != nil {
			continue
		}
		updated := *sys
		updated.Reads, updated.Writes = analysis.used.names(r.tx())
		if slices.Equal(updated.Reads, sys.Reads) && slices.Equal(updated.Writes, sys.Writes) {
			continue
		}
		if err := meta.Put(&updated, "", ""); err != nil {
			return err
		}
	}
	return nil
}

// parseDropDefinition reads the name after "drop fn", "drop proc" or "drop prefab".
func parseDropDefinition(p *parser, kind journal.DefinitionKind) checker {
	name := p.Name("the " + kind.Noun())
	return func(c *compiler) (executor, error) {
		c.edits = true
		def, err := c.tx().Meta.Definitions.Resolve(kind, name.Value)
		if err != nil {
			return nil, name.Wrap(err)
		}
		return func(r *runner) error {
			r.confirm("dropped %s", def)
			return name.Wrap(r.dropDefinitions([]*journal.Definition{def}))
		}, nil
	}
}

// dropDefinitions drops definitions, unless a system or another definition still needs one of them.
func (r *runner) dropDefinitions(dropped []*journal.Definition) error {
	meta := &r.tx().Meta
	working := slices.DeleteFunc(without(meta.Definitions.All(), dropped), func(def *journal.Definition) bool {
		return r.checkDefinition(def) != nil
	})
	brokenSystem, _ := r.changeSchema(nil, func() error {
		for _, def := range dropped {
			meta.Definitions = meta.Definitions.Without(def)
		}
		return nil
	})
	if brokenSystem != nil {
		return fmt.Errorf("%w; change the system first", brokenSystem)
	}
	for _, def := range working {
		if err := r.checkDefinition(def); err != nil {
			reason, _, _ := strings.Cut(errorMessage(err), "\n")
			return fmt.Errorf("%s would no longer work: %s; change it first", def, reason)
		}
	}
	return r.releaseInstances(dropped)
}

// checkDefinition returns an error if a stored definition does not fit the world.
func (r *runner) checkDefinition(def *journal.Definition) error {
	nowhere := syntax.Nowhere()
	switch def.Kind {
	case journal.Function:
		return newCompiler(r).CheckFunction(def, nowhere)
	case journal.Procedure:
		return r.checkProcedure(def, nowhere)
	}
	_, err := resolvePrefab(r.tx(), def)
	return err
}

// listDefinitions returns the listing of the functions or of the procedures.
func listDefinitions(kind journal.DefinitionKind) func(*runner) message.Rows {
	return func(r *runner) message.Rows {
		rows := message.Rows{Columns: []string{kind.Noun(), "definition"}}
		for _, def := range r.tx().Meta.Definitions.All() {
			if def.Kind == kind {
				rows.Rows = append(rows.Rows, []any{def.Name, summarize(syntax.Respace(def.Source, false))})
			}
		}
		return rows
	}
}

// definitionSource returns the command that made def, with a comment for each captured variable.
func (r *runner) definitionSource(def *journal.Definition) string {
	var text strings.Builder
	text.WriteString(strings.TrimSpace(def.Source))
	for i, name := range def.Vars.Keys {
		fmt.Fprintf(&text, "\n// %s is %s", names.Quote(name.(string)), schema.Brief(r.env.Export(def.Vars.Values[i])))
	}
	return text.String()
}
