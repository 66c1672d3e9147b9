package inspector

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// tree arranges the entity list as a hierarchy. The zero value means a flat list.
type tree struct {
	// parent is the field that holds an entity's parent.
	parent field
	// open holds the lineage of each unfolded entity: the path from its root down to it.
	open []refs
}

// clauses returns the where and order by clauses that list the visible entities of the tree, and
// the expression for an entity's lineage. The visible entities are the roots and the children of
// open entities. Sorting them by lineage lets the world return a window of a tree, as of a flat
// list.
//
// Parent references can form a cycle, which has no natural root. The member with the least id then
// serves as the root. It is the one whose walk upwards neither ends nor meets a lesser id.
func (t tree) clauses() (clauses, lineage link.Code) {
	parent := t.parent.of("self")
	isRoot := link.Fill(
		"(!alive(%) || alive(reduce(1..32, #acc == self ? self : (id(#acc) > id(self) ? % : nil), %)))",
		parent, t.parent.of("#acc"), parent)
	if len(t.open) == 0 {
		return link.Fill(" where %", isRoot), link.Raw("[self]")
	}

	var open, lineages []any
	for _, path := range t.open {
		open = append(open, path[len(path)-1])
		lineages = append(lineages, path.asList())
	}
	lineage = link.Fill("(% ? [self] : concat(%[findIndex(%, # == %)], [self]))", isRoot, lineages, open, parent)
	return link.Fill(" where % in % || % order by %", parent, open, isRoot, lineage), lineage
}

// countChildren sets the number of children in each of the rows.
func (t tree) countChildren(ctx context.Context, conn repl.Conn, rows []entityRow) error {
	if !t.parent.exists() || len(rows) == 0 {
		return nil
	}
	var shown refs
	for _, row := range rows {
		shown = append(shown, row.ref)
	}

	parent := t.parent.of("self")
	query := link.Fill("select %, count() where % in % && % != self group by 1", parent, parent, shown.asList(), parent)
	groups, err := link.Scan[repl.Rows](ctx, conn, link.Window{}, query)
	for _, group := range groups.Rows {
		if i := shown.index(as[schema.Ref](group[0])); i >= 0 {
			rows[i].children = int(as[int64](group[1]))
		}
	}
	return err
}

func (t tree) isOpen(e schema.Ref) bool {
	return slices.ContainsFunc(t.open, func(lineage refs) bool { return lineage[len(lineage)-1].ID == e.ID })
}

// folded returns a copy of t in which e and its descendants are folded.
func (t tree) folded(e schema.Ref) tree {
	t.open = slices.DeleteFunc(slices.Clone(t.open), func(lineage refs) bool { return lineage.has(e) })
	return t
}
