package interp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file defines prefabs and works out their values. prefab_instances.go keeps track of the
// entities that were spawned from them.

func parsePrefab(p *parser) checker {
	start := p.word
	name := p.Name("a name for the prefab")
	if name.Value == "" {
		p.Fail(name.Span, "a name cannot be empty")
	}
	var parent syntax.Name
	if p.Clause("like") {
		parent = p.Name("a prefab")
	}
	literals := p.componentLiterals()
	source := p.Since(start)

	return func(c *compiler) (executor, error) {
		components, err := c.compileComponents(literals, query.NoSelf)
		if err != nil {
			return nil, err
		}
		if slices.Contains(components.tables, c.tx().Table(instanceComponent)) {
			return nil, name.Errorf("a prefab cannot list %s, which spawn sets", instanceComponent)
		}
		return func(r *runner) error {
			given, err := components.givenValues()
			if err != nil {
				return err
			}
			def := &journal.Definition{
				Kind:       journal.Prefab,
				Name:       name.Value,
				Script:     *storedScript(source, &schema.Object{}),
				Parent:     parent.Value,
				Components: given,
			}
			return cmp.Or(parent, name).Wrap(r.definePrefab(def))
		}, nil
	}
}

// givenValues evaluates the literals, and returns them in the form of [journal.Definition.Components].
func (cv *componentValues) givenValues() (*schema.Object, error) {
	values, err := cv.appendValues(nil)
	if err != nil {
		return nil, err
	}
	given := &schema.Object{}
	for _, t := range cv.tables {
		given = given.With(t.Name, []any{})
	}
	for i, in := range cv.initializers {
		v := &schema.Object{Keys: []any{"value"}, Values: []any{values[i]}}
		if in.field != column.Whole {
			v = v.With("field", in.table.Type.Fields[in.field].Name)
		}
		if _, err := assignGiven(in.table.Type, in.table.Initial(), v); err != nil {
			return nil, in.program.Wrap(schema.At(names.Quote(in.table.Name), err))
		}
		given = given.With(in.table.Name, append(given.Get(in.table.Name).([]any), v))
	}
	return given, nil
}

// definePrefab stores a prefab, and updates the instances whose prefab has changed as a result.
func (r *runner) definePrefab(def *journal.Definition) error {
	if err := defineInstanceComponent(r.tx()); err != nil {
		return err
	}
	isNew := r.tx().Meta.Definitions.Get(def.Kind, def.Name) == nil
	check := func() error { return r.checkDefinition(def) }
	if isNew {
		return r.putDefinition(def, check)
	}

	before := resolveAllPrefabs(r.tx())
	if err := r.putDefinition(def, check); err != nil {
		return err
	}
	r.confirmation = func(e *journal.Entry) string {
		return fmt.Sprintf("redefined %s, and changed %s", def, names.Count(e.Touched(), "instance"))
	}
	return r.updateInstances(before, resolveAllPrefabs(r.tx()))
}

// prefabValues holds the components of a new instance, with those that the prefab inherits.
type prefabValues struct {
	tables []*journal.Table
	values map[*journal.Table]any
}

// resolvePrefab works out the values of a prefab under the current schema. With an error, it still
// returns the values that fit.
func resolvePrefab(tx *journal.Tx, def *journal.Definition) (prefabValues, error) {
	resolved := prefabValues{values: map[*journal.Table]any{}}
	chain, firstErr := ancestry(tx.Meta.Definitions, def)
	for _, ancestor := range slices.Backward(chain) {
		for i, name := range ancestor.Components.Keys {
			err := resolved.assign(tx, name.(string), ancestor.Components.Values[i].([]any))
			if err != nil && firstErr == nil {
				firstErr = fmt.Errorf("%s no longer fits the schema, so define it again: %w", ancestor, err)
			}
		}
	}
	return resolved, firstErr
}

// assign adds a component if it is not there yet, and assigns each of the given values to it.
func (p *prefabValues) assign(tx *journal.Tx, component string, given []any) (firstErr error) {
	t := tx.Table(component)
	if t == nil || t.Resource {
		return names.Unknown("component", component, nil)
	}
	if _, ok := p.values[t]; !ok {
		p.tables = append(p.tables, t)
		p.values[t] = t.Initial()
	}
	for _, v := range given {
		assigned, err := assignGiven(t.Type, p.values[t], v)
		if err == nil {
			p.values[t] = assigned
		}
		firstErr = cmp.Or(firstErr, schema.At(names.Quote(component), err))
	}
	return firstErr
}

// assignGiven returns current, a value of type t, after one assignment of a prefab.
func assignGiven(t *schema.Type, current, given any) (any, error) {
	assignment, ok := given.(*schema.Object)
	if !ok {
		return nil, fmt.Errorf("%s is not an assignment", schema.Brief(given))
	}
	name, isField := assignment.Get("field").(string)
	if !isField {
		return t.Assign(current, assignment.Get("value"))
	}
	i, err := t.Field(name)
	if err != nil || t.Kind != schema.KindStruct {
		return nil, fmt.Errorf("it has no field %s", names.Quote(name))
	}
	fields := current.(*schema.Object)
	v, err := t.Fields[i].Type.Assign(fields.Values[i], assignment.Get("value"))
	return fields.With(t.Fields[i].Name, v), schema.At(names.Quote(name), err)
}

// ancestry returns def, then the prefab that it is like, and so on.
func ancestry(set *journal.Definitions, def *journal.Definition) ([]*journal.Definition, error) {
	chain := []*journal.Definition{def}
	for def.Parent != "" {
		parent, err := set.Resolve(journal.Prefab, def.Parent)
		if err != nil {
			return chain, err
		}
		if slices.Contains(chain, parent) {
			cycle := mapStrings(append(chain, parent), func(d *journal.Definition) string { return names.Quote(d.Name) })
			return chain, fmt.Errorf("prefabs cannot form a cycle: %s", strings.Join(cycle, " like "))
		}
		chain = append(chain, parent)
		def = parent
	}
	return chain, nil
}

// resolveAllPrefabs returns the values of every prefab, as far as they fit the schema, by name.
func resolveAllPrefabs(tx *journal.Tx) map[string]prefabValues {
	all := map[string]prefabValues{}
	for _, def := range tx.Meta.Definitions.All() {
		if def.Kind == journal.Prefab {
			all[def.Name], _ = resolvePrefab(tx, def)
		}
	}
	return all
}

// prefabNamedBy returns the prefab that the "like" clause of a spawn names, or nil if the clause is
// absent or gives an entity. A variable or resource of the same name hides a prefab.
func (c *compiler) prefabNamedBy(like *syntax.Expr) (*journal.Definition, error) {
	set := c.tx().Meta.Definitions
	if like == nil || set.Names(journal.Prefab) == nil {
		return nil, nil
	}
	var name string
	switch n := like.Tree.(type) {
	case *ast.StringNode:
		name = n.Value
	case *ast.IdentifierNode:
		name = n.Value
		_, isLiteral := like.Literal(n)
		_, isVariable := c.env.Scope.Lookup(name)
		t, err := c.tx().Resolve(name)
		if isLiteral || isVariable || (err == nil && t.Resource) || name == "spawned" {
			return nil, nil
		}
	default:
		return nil, nil
	}
	def, err := set.Resolve(journal.Prefab, name)
	return def, like.Wrap(err)
}

// inheritFrom makes the components of a prefab the starting values of a spawn.
func (cv *componentValues) inheritFrom(c *compiler, def *journal.Definition) error {
	prefab, err := resolvePrefab(c.tx(), def)
	if err == nil {
		link := &schema.Object{Keys: []any{"value"}, Values: []any{def.Name}}
		err = prefab.assign(c.tx(), instanceComponent, []any{link})
	}
	if err != nil {
		return err
	}
	for _, t := range prefab.tables {
		c.Write(t)
		if i := slices.Index(cv.tables, t); i >= 0 {
			cv.defaults[i] = prefab.values[t]
			continue
		}
		cv.tables = append(cv.tables, t)
		cv.defaults = append(cv.defaults, prefab.values[t])
	}
	return nil
}

// checkNoPrefabUses returns an error if a prefab needs t, which is about to be dropped or renamed.
func checkNoPrefabUses(tx *journal.Tx, t *journal.Table) error {
	for _, def := range tx.Meta.Definitions.All() {
		if def.Kind == journal.Prefab && (t.Name == instanceComponent || def.Components.Index(t.Name) >= 0) {
			return fmt.Errorf("%s uses %s; change the prefab first", def, names.Quote(t.Name))
		}
	}
	return nil
}
