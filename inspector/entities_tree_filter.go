package inspector

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// A filtered tree shows its matches under their ancestors. The world lists each match with its
// ancestors, and the inspector arranges them.

const (
	// maxTreeMatches is the most matches that are shown as a tree. More are shown as a flat list.
	maxTreeMatches = 1000
	// maxTreeDepth is how many ancestors of a match are read.
	maxTreeDepth = 32
)

// matchTree holds the matches of a filter and their ancestors, by id.
type matchTree map[string]*matchNode

type matchNode struct {
	ref      schema.Ref
	parent   *matchNode // nil for a root
	children []*matchNode
	matches  bool
}

// readMatches reads the entities that meet cond, and their ancestors. It returns nil if there are
// more than maxTreeMatches.
func (t tree) readMatches(ctx context.Context, conn repl.Conn, cond link.Code) (matchTree, error) {
	parent := t.parent.of("last(#acc)")
	upwards := link.Fill("reduce(1..%, alive(%) ? concat(#acc, [%]) : #acc, [self])", maxTreeDepth, parent, parent)
	query := link.Fill("select % where (%)", upwards, cond)
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{Rows: maxTreeMatches}, query)
	if err != nil || rows.Total > maxTreeMatches {
		return nil, err
	}
	nodes := matchTree{}
	for _, row := range rows.Rows {
		nodes.add(as[[]any](row[0]))
	}
	return nodes, nil
}

// add adds a match, which is followed in path by its parent, its grandparent and so on.
func (t matchTree) add(path []any) {
	var child *matchNode
	for _, item := range path {
		ref := as[schema.Ref](item)
		if t[ref.ID] == nil {
			t[ref.ID] = &matchNode{ref: ref}
		}
		n := t[ref.ID]
		if child == nil {
			n.matches = true
		} else {
			child.parent = n
		}
		child = n
	}
}

// compareIDs orders nodes by the numbers that their ids start with.
func compareIDs(a, b *matchNode) int {
	number := func(n *matchNode) uint64 {
		id := strings.TrimPrefix(n.ref.ID, "@")
		suffix := strings.TrimLeft(id, "0123456789")
		parsed, _ := strconv.ParseUint(strings.TrimSuffix(id, suffix), 10, 64)
		return parsed
	}
	return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(a.ref.ID, b.ref.ID))
}

// breakCycles makes a root of the entity with the least id in each cycle of parents.
func (t matchTree) breakCycles() {
	// reachedFrom maps each visited node to the start of the walk that first reached it.
	reachedFrom := map[*matchNode]*matchNode{}
	for _, start := range t {
		if reachedFrom[start] != nil {
			continue
		}
		var path []*matchNode
		n := start
		for ; n != nil && reachedFrom[n] == nil; n = n.parent {
			reachedFrom[n] = start
			path = append(path, n)
		}
		if reachedFrom[n] == start {
			cycle := path[slices.Index(path, n):]
			slices.MinFunc(cycle, compareIDs).parent = nil
		}
	}
}

// rows returns the place of each entity in the tree, from top to bottom. The rows have no values.
func (t matchTree) rows() []entityRow {
	t.breakCycles()
	var roots []*matchNode
	for _, n := range t {
		if n.parent == nil {
			roots = append(roots, n)
		} else {
			n.parent.children = append(n.parent.children, n)
		}
	}
	return appendSubtrees(nil, roots, nil)
}

func appendSubtrees(rows []entityRow, siblings []*matchNode, ancestors refs) []entityRow {
	slices.SortFunc(siblings, compareIDs)
	for _, n := range siblings {
		lineage := append(ancestors, n.ref) //nolint:gocritic // The first child shares the array, so a long chain is not copied for each link.
		ancestors = slices.Clip(ancestors)
		place := treePlace{lineage: slices.Clip(lineage), children: len(n.children), onlyAncestor: !n.matches}
		rows = append(rows, entityRow{ref: n.ref, treePlace: place})
		rows = appendSubtrees(rows, n.children, lineage)
	}
	return rows
}

// readMatchTree reads the page of a filtered tree, in which every entity is unfolded.
func (r pageRequest) readMatchTree(ctx context.Context, conn repl.Conn, cond link.Code, t matchTree) (page, error) {
	all := t.rows()
	if i := (page{rows: all}).index(r.seek); i >= 0 {
		r.reveal(i)
	}
	r.top = max(min(r.top, len(all)-r.count), 0)
	shown := all[r.top:min(r.top+r.count, len(all))]

	r.tree.open = nil
	var entities refs
	for _, row := range shown {
		entities = append(entities, row.ref)
		r.tree.open = append(r.tree.open, row.lineage)
	}
	rows, err := r.readRows(ctx, conn, entities)
	if err != nil {
		return page{}, err
	}
	for i := range rows {
		rows[i].treePlace = shown[i].treePlace
	}
	pinned, err := r.readRows(ctx, conn, r.pins)
	return page{pageRequest: r, cond: cond, rows: rows, pinned: pinned, total: len(all)}, err
}
