package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// descendants compiles descendants(e, PATH). PATH is evaluated for each entity, and gives its parent
// or a list of its parents.
func (c *Compiler) descendants(n ast.Node, args []ast.Node) term {
	c.checkArity(n, "descendants", args, 2, 2)
	root := c.value(args[0])
	c.expect(args[0], root, anEntity)

	depth := len(c.levels)
	var path term
	reads := c.inNewLevel(func() { path = c.value(args[1]) })
	if path.levels&(1<<depth) == 0 || (path.typ != nil && !value.MayRefer(path.typ)) {
		c.fail(args[1], "want a field that refers to a parent, such as slot.owner, not %s", c.text(args[1]))
	}
	outside := path
	outside.levels &^= 1 << depth

	tree := &hierarchy{
		search:   &search{env: c.Env, level: depth, Search: journal.Search{All: path.nilWithout, Read: reads}},
		parent:   c.program(path, c.expr.Extent(args[1])),
		reusable: outside.invariant(),
	}
	c.recordScan(nil, tree.search.explainEach)
	t := c.strict(n, EntitiesType, func(args ...any) (any, error) {
		e, err := as[schema.Entity](args[0], anEntity)
		if err != nil {
			return nil, err
		}
		return tree.descendantsOf(e)
	}, root)
	t.add(outside)
	return t
}

// hierarchy finds the children of entities, given an expression for an entity's parents.
type hierarchy struct {
	search *search
	parent *Program
	// reusable is set if children stays valid for a whole command.
	reusable   bool
	children   map[schema.Entity][]schema.Entity
	generation uint64
}

// descendantsOf returns the descendants of root in id order. A cycle does not make root one of them.
func (h *hierarchy) descendantsOf(root schema.Entity) ([]any, error) {
	if err := h.findChildren(); err != nil {
		return nil, err
	}
	seen := map[schema.Entity]bool{root: true}
	queue := []schema.Entity{root}
	for i := 0; i < len(queue); i++ {
		h.search.env.checkCanceled()
		for _, child := range h.children[queue[i]] {
			if !seen[child] {
				seen[child] = true
				queue = append(queue, child)
			}
		}
	}

	found := make([]any, 0, len(queue))
	for _, e := range slices.Sorted(slices.Values(queue[1:])) {
		found = append(found, e)
	}
	return found, nil
}

func (h *hierarchy) findChildren() error {
	env := h.search.env
	if h.reusable && h.children != nil && h.generation == env.generation {
		return nil
	}
	h.children = nil
	children := map[schema.Entity][]schema.Entity{}
	err := h.search.each(func(child schema.Entity) error {
		parents, err := h.parent.Eval()
		value.Entities(parents, func(parent schema.Entity, _ func() string) {
			children[parent] = append(children[parent], child)
		})
		return err
	})
	if err == nil {
		h.children = children
		h.generation = env.generation
	}
	return err
}
