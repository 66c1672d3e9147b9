package inspector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// pageRequest is everything that decides the rows on the screen.
type pageRequest struct {
	catalog    catalog
	filterText string    // of the filter
	fallback   link.Code // the last condition that worked
	columns    []field
	order      ordering
	tree       tree
	pins       refs
	top, count int
	// seek, if set, moves the window to an entity.
	seek schema.Ref

	epoch uint64
	// scrolling means that a large list is as it was for the last page, which may have left the ids near it.
	scrolling bool
	cachedIDs idCache
}

// idCache is some of the ids in a list.
type idCache struct {
	clauses     string // that make the list
	ids         refs
	from, total int
}

// readAhead is how far a stretch reaches on each side of the rows that it is read for.
const readAhead = 2000

// ordering is how the entities are sorted. The zero value is by id.
type ordering struct {
	by         field
	byName     bool
	descending bool
}

// tree arranges entities under those that a field of theirs refers to.
type tree struct {
	parent field
	// open has, for each unfolded entity, the entities from its root down to it.
	open []refs
}

// page is the rows on the screen.
type page struct {
	pageRequest
	cond      link.Code
	filterErr *repl.Error // in the filter's text
	rows      []entityRow
	pinned    []entityRow
	total     int
}

type entityRow struct {
	ref        schema.Ref
	components []any
	glyph      ui.Line
	cells      []any
	lineage    refs
	children   int
}

func (r pageRequest) key() string {
	return fmt.Sprint(r.filterText, "/", r.columns, r.order, r.tree, r.pins, r.top, r.count, r.seek.ID)
}

func (p page) index(e schema.Ref) int {
	return slices.IndexFunc(p.rows, func(row entityRow) bool { return row.ref.ID == e.ID })
}

// read tries the filter as a query and then as plain text. If it is neither, the last good one stands in.
func (r pageRequest) read(ctx context.Context, conn repl.Conn) (page, error) {
	if strings.TrimSpace(r.filterText) == "" {
		return r.readWhere(ctx, conn, nil)
	}
	var out page
	plain := plainText.MatchString(r.filterText)
	cond, err := link.Expression(r.filterText)
	if err == nil && (!plain || !strings.Contains(r.filterText, "@")) {
		if out, err = r.readWhere(ctx, conn, cond); err == nil {
			return out, nil
		}
		err = locateInFilter(err, r.filterText, cond)
	}
	problem, bad := errors.AsType[*repl.Error](err)
	switch {
	case err != nil && !bad:
		return out, err
	case plain:
		return r.readWhere(ctx, conn, textMatch(r.filterText, r.catalog))
	}
	if out, err = r.readWhere(ctx, conn, r.fallback); err != nil {
		out, err = r.readWhere(ctx, conn, nil)
	}
	out.filterErr = problem
	return out, err
}

// locateInFilter turns a position in the command into one in the filter's text.
func locateInFilter(err error, text string, cond link.Code) error {
	failure, ok := errors.AsType[*repl.Error](err)
	if !ok {
		return err
	}
	at := strings.Index(failure.Text, " where ("+cond.String())
	placed := *failure
	placed.Column -= utf8.RuneCountInString(failure.Text[:max(at, 0)]) + len(" where (")
	if at < 0 || placed.Column < 1 {
		placed.Column, placed.Length = 1, len(text)
	} else {
		lead, _, _ := strings.Cut(text, cond.String())
		placed.Column += utf8.RuneCountInString(lead)
	}
	return &placed
}

func (r pageRequest) readWhere(ctx context.Context, conn repl.Conn, cond link.Code) (out page, err error) {
	clauses, lineage := link.Raw(" where true"), link.Raw("nil")
	if cond != nil {
		clauses, r.tree = link.Fill(" where (%)", cond), tree{}
	}
	r.scrolling = r.scrolling && !r.tree.parent.exists() && (cond != nil || r.order != ordering{})
	if r.tree.parent.exists() {
		clauses, lineage = r.tree.clauses()
	} else {
		clauses = append(clauses, r.order.clause()...)
	}
	if r.seek.ID != "" {
		found, err := link.Read[repl.Value](ctx, conn, link.Window{}, link.Fill("if true { let all = find%; print findIndex(all, # == %) }", clauses, r.seek))
		if err != nil {
			return out, err
		}
		if at, ok := found.Value.(int64); ok && at >= 0 && (int(at) < r.top || int(at) >= r.top+r.count) {
			r.top = max(int(at)-r.count/2, 0)
		}
	}

	rows, err := r.readWindow(ctx, conn, clauses, lineage)
	if last := max(rows.Total-r.count, 0); err == nil && r.top > last { // the list has shrunk
		r.top = last
		rows, err = r.readWindow(ctx, conn, clauses, lineage)
	}
	if err != nil {
		return out, err
	}
	out = page{pageRequest: r, cond: cond, total: rows.Total}
	for _, values := range rows.Rows {
		row := r.decodeRow(values)
		for _, e := range as[[]any](values[len(values)-1]) {
			row.lineage = append(row.lineage, as[schema.Ref](e))
		}
		out.rows = append(out.rows, row)
	}
	if len(r.pins) > 0 {
		pinned, err := link.Eval[[]any](ctx, conn, link.Fill("map(%, [%])", r.pins.asList(), r.rowExpressions("#")))
		if err != nil {
			return out, err
		}
		for _, values := range pinned {
			out.pinned = append(out.pinned, r.decodeRow(as[[]any](values)))
		}
	}
	return out, r.tree.countChildren(ctx, conn, out.rows)
}

// readWindow reads the rows to show. A filter or a sort reads every entity, so
// scrolling has that done once for the ids of many pages, and then reads by id.
func (r *pageRequest) readWindow(ctx context.Context, conn repl.Conn, clauses, lineage link.Code) (repl.Rows, error) {
	if !r.scrolling {
		return link.Read[repl.Rows](ctx, conn, link.Window{Skip: r.top, Rows: r.count}, link.Fill("select %, %%", r.rowExpressions("self"), lineage, clauses))
	}
	if n := r.cachedIDs; n.clauses != clauses.String() || r.top < n.from || min(r.top+r.count, n.total) > n.from+len(n.ids) {
		from := max(r.top-readAhead, 0)
		found, err := link.Read[repl.Rows](ctx, conn, link.Window{Skip: from, Rows: r.count + 2*readAhead}, link.Fill("select self%", clauses))
		if err != nil {
			return found, err
		}
		r.cachedIDs = idCache{clauses.String(), make(refs, len(found.Rows)), from, found.Total}
		for i, row := range found.Rows {
			r.cachedIDs.ids[i] = as[schema.Ref](row[0])
		}
	}
	ids := r.cachedIDs.ids[min(r.top-r.cachedIDs.from, len(r.cachedIDs.ids)):]
	found, err := link.Eval[[]any](ctx, conn, link.Fill("map(%, [%, nil])", ids[:min(r.count, len(ids))].asList(), r.rowExpressions("#")))
	rows := repl.Rows{Total: r.cachedIDs.total}
	for _, values := range found {
		rows.Rows = append(rows.Rows, as[[]any](values))
	}
	return rows, err
}

// rowExpressions is the code for what a row shows of an entity.
func (r pageRequest) rowExpressions(e string) link.Code {
	cells := []link.Code{link.Raw(e), link.Raw("components(" + e + ")"), r.catalog.glyph.of(e), r.catalog.color.of(e)}
	for _, f := range r.columns {
		cells = append(cells, f.of(e))
	}
	return link.List(", ", cells...)
}

func (r pageRequest) decodeRow(values []any) entityRow {
	return entityRow{
		ref: as[schema.Ref](values[0]), components: as[[]any](values[1]),
		glyph: glyphOf(values[2], values[3]), cells: values[4 : 4+len(r.columns)],
	}
}

func (o ordering) clause() link.Code {
	key := link.Raw("self")
	switch {
	case o.byName:
		key = link.Raw("name(self)")
	case o.by.exists():
		key = o.by.of("self")
	case !o.descending:
		return nil
	}
	if o.descending {
		return link.Fill(" order by % desc", key)
	}
	return link.Fill(" order by %", key)
}

// clauses selects the roots and the children of open entities, each sorted by
// its lineage, so that the world can cut a window from a tree as from a table.
//
// References can form a ring, which has no top. Its member with the least id
// serves as the root: the one whose walk upwards neither ends nor meets a lesser id.
func (t tree) clauses() (clauses, lineage link.Code) {
	var open, lineages []any
	for _, line := range t.open {
		open, lineages = append(open, line[len(line)-1]), append(lineages, line.asList())
	}
	parent := t.parent.of("self")
	root := link.Fill("(!alive(%) || alive(reduce(1..32, #acc == self ? self : (id(#acc) > id(self) ? % : nil), %)))", parent, t.parent.of("#acc"), parent)
	if open == nil {
		return link.Fill(" where %", root), link.Raw("[self]")
	}
	lineage = link.Fill("(% ? [self] : concat(%[findIndex(%, # == %)], [self]))", root, lineages, open, parent)
	return link.Fill(" where % in % || % order by %", parent, open, root, lineage), lineage
}

func (t tree) countChildren(ctx context.Context, conn repl.Conn, rows []entityRow) error {
	if !t.parent.exists() || len(rows) == 0 {
		return nil
	}
	var shown refs
	for _, row := range rows {
		shown = append(shown, row.ref)
	}
	parent := t.parent.of("self")
	counts, err := link.Read[repl.Rows](ctx, conn, link.Window{},
		link.Fill("select %, count() where % in % && % != self group by 1", parent, parent, shown.asList(), parent))
	for _, count := range counts.Rows {
		if i := shown.index(as[schema.Ref](count[0])); i >= 0 {
			rows[i].children = int(as[int64](count[1]))
		}
	}
	return err
}

func (t tree) isOpen(e schema.Ref) bool {
	return slices.ContainsFunc(t.open, func(line refs) bool { return line[len(line)-1].ID == e.ID })
}

// folded returns t with an entity, and all below it, folded.
func (t tree) folded(e schema.Ref) tree {
	return tree{t.parent, slices.DeleteFunc(slices.Clone(t.open), func(line refs) bool { return line.has(e) })}
}
