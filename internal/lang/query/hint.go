package query

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// ErrUnknownName is wrapped by the error for an unknown name, if there is no hint to offer for it.
var ErrUnknownName = errors.New("unknown name")

// unknownName returns the error for a name that means nothing, with a hint at what the user may
// have meant.
func (c *Compiler) unknownName(name string) error {
	hint := func(format string, args ...any) error {
		return fmt.Errorf("unknown name %s; %s", name, fmt.Sprintf(format, args...))
	}
	tx := c.Env.Tx
	if path := c.Env.findFieldPath(name); path != "" {
		return hint("did you mean %s?", path)
	}
	if c.Env.isEnumValue(name) {
		return hint("an enum value is written in quotes: %q", name)
	}
	if tx.Named(name) != 0 {
		return hint("did you mean @%s?", name)
	}
	if advice := names.SyntaxHint(name); advice != "" {
		return hint("%s", advice)
	}
	if name == "name" || name == "id" {
		return hint("write %s(self)", name)
	}
	if slices.Contains(FunctionNames(), name) {
		return hint("to call the function, write %s(…)", name)
	}

	// A name of one letter is always close to dt or pi, so those are not suggested for it.
	all := slices.Concat(tx.TableNames(), slices.Sorted(maps.Keys(c.Env.Scope.Visible())), ValueNames())
	if near, ok := names.Nearest(name, all); ok && (len(name) > 1 || builtinValues[near].read == nil) {
		return hint("did you mean %s?", value.Root(near))
	}
	return fmt.Errorf("%w %s", ErrUnknownName, name)
}

// isEnumValue reports whether name is a value of an enum that is a component, or a field of one.
func (env *Env) isEnumValue(name string) bool {
	hasValue := func(t *schema.Type) bool {
		if t == nil || t.Required().Kind != schema.KindEnum {
			return false
		}
		_, err := t.Required().Field(name)
		return err == nil
	}
	for _, table := range env.Tx.Tables() {
		inField := slices.ContainsFunc(table.Type.Fields, func(f schema.Field) bool { return hasValue(f.Type) })
		if inField || hasValue(table.Type) {
			return true
		}
	}
	return false
}

// findFieldPath returns the path of the first field with the given name in any component, or "".
func (env *Env) findFieldPath(name string) string {
	for _, t := range env.Tx.Tables() {
		if i, err := t.Type.Field(name); err == nil && t.Type.Kind == schema.KindStruct {
			return value.Root(t.Name) + names.Member(t.Type.Fields[i].Name)
		}
	}
	return ""
}

// mistakeHint suggests what the user may have meant by one of the nodes, which has the wrong type.
// It returns text to append to the error message, or "". It can be slow, as it may scan all of a
// game's entities.
func (c *Compiler) mistakeHint(nodes ...ast.Node) string {
	for _, n := range nodes {
		var name string
		switch n := n.(type) {
		case *ast.IdentifierNode:
			name = n.Value
			if c.Env.Tx.Table(name) != nil {
				if _, hidden := c.Env.Scope.Lookup(name); hidden {
					return fmt.Sprintf("; a variable hides the component, until you drop variable %s", name)
				}
			}
		case *ast.StringNode:
			name = n.Value
		}
		if name != "" && c.Env.Tx.Named(name) != 0 {
			return fmt.Sprintf("; did you mean @%s?", names.Quote(name))
		}
	}
	return ""
}
