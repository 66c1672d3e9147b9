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

// pageRequest describes a page of the entity list. It is a copy of the pane's state, so that the
// read can run on another goroutine.
type pageRequest struct {
	catalog    catalog
	filterText string
	fallback   link.Code // the last condition that worked, for when filterText has an error
	columns    []field
	order      ordering
	tree       tree
	pins       refs
	top        int        // the index in the list of the first row
	count      int        // the number of rows
	seek       schema.Ref // if set, the page moves to include this entity

	epoch uint64 // the monitor's epoch when the request was made
	large bool   // the world is large
	// scrolling is true if the world is large and the list is the same as for the last page, so
	// that cachedIDs can be used.
	scrolling bool
	cachedIDs idCache
	// idsFirst is true if finding the entities of the page is costly enough to be left to a mirror.
	idsFirst bool
}

// idCache holds the ids of a range of a filtered or sorted list.
type idCache struct {
	clauses string // the where and order by clauses that define the list
	ids     refs
	// lineages holds the lineage of each of the ids.
	lineages []any
	from     int // the index in the list of ids[0]
	total    int // the length of the list
}

// covers reports whether the cache holds count rows from top, of the list that clauses define.
func (c idCache) covers(clauses link.Code, top, count int) bool {
	end := min(top+count, c.total)
	return c.clauses == clauses.String() && top >= c.from && end <= c.from+len(c.ids)
}

// readAhead is how many ids an idCache holds on each side of the page that it was read for.
const readAhead = 2000

func (o ordering) byID() bool { return !o.byName && !o.by.exists() }

// ordering is how the entities are sorted. The zero value is by id.
type ordering struct {
	by         field
	byName     bool
	descending bool
}

// page is the rows of the entity list that are on the screen.
type page struct {
	pageRequest
	cond      link.Code   // the condition that the rows meet, or nil
	filterErr *repl.Error // the error in filterText, if it has one
	rows      []entityRow
	pinned    []entityRow
	total     int // the length of the whole list
	// lacksNames is true if a plain-text search found nothing, and no entity has a name.
	lacksNames bool
}

type entityRow struct {
	ref        schema.Ref
	components []any // their names
	glyph      ui.Line
	cells      []any // the values of the user's columns
	treePlace
}

// treePlace is where a row is in a tree. It is zero in a flat list.
type treePlace struct {
	lineage  refs // the path from the root down to this entity
	children int
	// onlyAncestor is true if the entity does not meet the filter, and is listed for a descendant that does.
	onlyAncestor bool
}

func (r pageRequest) key() string {
	return fmt.Sprint(r.filterText, "/", r.columns, r.order, r.tree, r.pins, r.top, r.count, r.seek.ID)
}

// index returns the position of e in p.rows, or -1.
func (p page) index(e schema.Ref) int {
	return slices.IndexFunc(p.rows, func(row entityRow) bool { return row.ref.ID == e.ID })
}

// read reads the page. It tries the filter as a query, and then as plain text. If the filter is
// neither, the page has the rows of the last filter that worked, and the error.
func (r pageRequest) read(ctx context.Context, conn repl.Conn) (page, error) {
	if strings.TrimSpace(r.filterText) == "" {
		return r.readWhere(ctx, conn, nil)
	}

	isPlain := plainText.MatchString(r.filterText)
	isNameSearch := isPlain && strings.Contains(r.filterText, "@")
	cond, err := link.Expression(r.filterText)
	if err == nil && !isNameSearch {
		matches, queryErr := r.readWhere(ctx, conn, cond)
		if queryErr == nil {
			return matches, nil
		}
		err = locateInFilter(queryErr, r.filterText, cond)
	}

	filterErr, isFilterErr := errors.AsType[*repl.Error](err)
	if err != nil && !isFilterErr {
		return page{}, err
	}
	if isPlain {
		return r.readTextMatches(ctx, conn)
	}

	fallback, err := r.readWhere(ctx, conn, r.fallback)
	if err != nil {
		fallback, err = r.readWhere(ctx, conn, nil)
	}
	fallback.filterErr = filterErr
	return fallback, err
}

// readTextMatches reads the page for a plain-text search. If nothing matches, it also finds out
// whether any entity has a name.
func (r pageRequest) readTextMatches(ctx context.Context, conn repl.Conn) (page, error) {
	matches, err := r.readWhere(ctx, conn, textMatch(r.filterText, r.catalog))
	if err != nil || matches.total > 0 {
		return matches, err
	}
	named, err := r.readWhere(ctx, conn, link.Raw(`name(self) != ""`))
	matches.lacksNames = named.total == 0
	return matches, err
}

// locateInFilter converts the position of an error in the select command to a position in the
// filter's text. An error outside the condition is given the whole filter.
func locateInFilter(err error, text string, cond link.Code) error {
	failure, ok := errors.AsType[*repl.Error](err)
	if !ok {
		return err
	}
	const opening = " where ("
	at := strings.Index(failure.Text, opening+cond.String())
	located := *failure
	located.Column -= utf8.RuneCountInString(failure.Text[:max(at, 0)]) + len(opening)
	if at < 0 || located.Column < 1 {
		located.Column = 1
		located.Length = len(text)
	} else {
		beforeCond, _, _ := strings.Cut(text, cond.String())
		located.Column += utf8.RuneCountInString(beforeCond)
	}
	return &located
}

// readWhere reads the page of the entities that meet cond, which may be nil.
func (r pageRequest) readWhere(ctx context.Context, conn repl.Conn, cond link.Code) (page, error) {
	if cond != nil && r.tree.parent.exists() {
		matches, err := r.tree.readMatches(ctx, conn, cond)
		if err != nil {
			return page{}, err
		}
		if matches != nil {
			return r.readMatchTree(ctx, conn, cond, matches)
		}
		r.tree = tree{} // There are too many matches to arrange.
	}
	filteredOrSorted := cond != nil || r.order != ordering{}
	r.scrolling = r.scrolling && filteredOrSorted && !r.tree.parent.exists()
	r.idsFirst = r.tree.parent.exists() || (r.large && filteredOrSorted)

	clauses, lineage := r.clauses(cond)
	if err := r.moveToSeek(ctx, conn, clauses); err != nil {
		return page{}, err
	}
	rows, err := r.readWindow(ctx, conn, clauses, lineage)
	if lastTop := max(rows.Total-r.count, 0); err == nil && r.top > lastTop { // the list has shrunk
		r.top = lastTop
		rows, err = r.readWindow(ctx, conn, clauses, lineage)
	}
	if err != nil {
		return page{}, err
	}

	out := page{pageRequest: r, cond: cond, total: rows.Total}
	for _, values := range rows.Rows {
		row := r.decodeRow(values)
		for _, e := range as[[]any](values[len(values)-1]) {
			row.lineage = append(row.lineage, as[schema.Ref](e))
		}
		out.rows = append(out.rows, row)
	}
	out.pinned, err = r.readRows(ctx, conn, r.pins)
	if err != nil {
		return page{}, err
	}
	return out, r.tree.countChildren(ctx, conn, out.rows)
}

// clauses returns the where and order by clauses that define the list, and the expression for an
// entity's lineage.
func (r pageRequest) clauses(cond link.Code) (clauses, lineage link.Code) {
	if r.tree.parent.exists() {
		return r.tree.clauses()
	}
	where := link.Raw(" where true")
	if cond != nil {
		where = link.Fill(" where (%)", cond)
	}
	return append(where, r.order.clause()...), link.Raw("nil")
}

// moveToSeek centres the page on r.seek, if that entity is in the list and not on the page.
func (r *pageRequest) moveToSeek(ctx context.Context, conn repl.Conn, clauses link.Code) error {
	if r.seek.ID == "" {
		return nil
	}
	// The block keeps the variable out of the user's scope.
	query := link.Fill("if true { let all = find%; print findIndex(all, # == %) }", clauses, r.seek)
	found, err := link.Scan[repl.Value](ctx, conn, link.Window{}, query)
	if err != nil {
		return err
	}
	if index, ok := found.Value.(int64); ok && index >= 0 {
		r.reveal(int(index))
	}
	return nil
}

// reveal centres the page on a row of the list, unless that row is on the page.
func (r *pageRequest) reveal(index int) {
	if index < r.top || index >= r.top+r.count {
		r.top = max(index-r.count/2, 0)
	}
}

// readWindow reads the rows of the page, each with its lineage in the last column. If the list needs
// a costly scan, readWindow finds only the ids that way, and then reads the rows by id.
func (r *pageRequest) readWindow(ctx context.Context, conn repl.Conn, clauses, lineage link.Code) (repl.Rows, error) {
	if !r.idsFirst {
		query := link.Fill("select %, %%", r.rowExpressions("self"), lineage, clauses)
		return link.Read[repl.Rows](ctx, conn, link.Window{Skip: r.top, Rows: r.count}, query)
	}
	if !r.scrolling || !r.cachedIDs.covers(clauses, r.top, r.count) {
		if err := r.refillCache(ctx, conn, clauses, lineage); err != nil {
			return repl.Rows{}, err
		}
	}

	cache := r.cachedIDs
	first := min(r.top-cache.from, len(cache.ids))
	found, err := r.readByID(ctx, conn, cache.ids[first:min(first+r.count, len(cache.ids))])
	rows := repl.Rows{Total: cache.total}
	for i, values := range found {
		rows.Rows = append(rows.Rows, slices.Concat(as[[]any](values), cache.lineages[first+i:][:1]))
	}
	return rows, err
}

// refillCache scans for the ids of the page. While the user scrolls, it gets those of many pages.
func (r *pageRequest) refillCache(ctx context.Context, conn repl.Conn, clauses, lineage link.Code) error {
	window := link.Window{Skip: r.top, Rows: r.count}
	if r.scrolling {
		window = link.Window{Skip: max(r.top-readAhead, 0), Rows: r.count + 2*readAhead}
	}
	found, err := link.Scan[repl.Rows](ctx, conn, window, link.Fill("select self, %%", lineage, clauses))
	if err != nil {
		return err
	}
	r.cachedIDs = idCache{
		clauses: clauses.String(),
		ids:     firstColumnRefs(found),
		from:    window.Skip,
		total:   found.Total,
	}
	for _, row := range found.Rows {
		r.cachedIDs.lineages = append(r.cachedIDs.lineages, row[1])
	}
	return nil
}

// readByID returns the values of rowExpressions for each of the entities.
func (r pageRequest) readByID(ctx context.Context, conn repl.Conn, entities refs) ([]any, error) {
	if len(entities) == 0 {
		return nil, nil
	}
	return link.Eval[[]any](ctx, conn, link.Fill("map(%, [%])", entities.asList(), r.rowExpressions("#")))
}

// readRows reads the rows of some entities, without their places in a tree.
func (r pageRequest) readRows(ctx context.Context, conn repl.Conn, entities refs) (rows []entityRow, err error) {
	found, err := r.readByID(ctx, conn, entities)
	for _, values := range found {
		rows = append(rows, r.decodeRow(as[[]any](values)))
	}
	return rows, err
}

// rowExpressions returns the expressions for what a row shows of an entity, separated by commas.
func (r pageRequest) rowExpressions(entity string) link.Code {
	expressions := []link.Code{
		link.Raw(entity),
		link.Raw("components(" + entity + ")"),
		r.catalog.glyph.of(entity),
		r.catalog.color.of(entity),
	}
	for _, f := range r.columns {
		expressions = append(expressions, f.of(entity))
	}
	return link.List(", ", expressions...)
}

// decodeRow builds a row from the values of rowExpressions.
func (r pageRequest) decodeRow(values []any) entityRow {
	return entityRow{
		ref:        as[schema.Ref](values[0]),
		components: as[[]any](values[1]),
		glyph:      glyphOf(values[2], values[3]),
		cells:      values[4 : 4+len(r.columns)],
	}
}

// clause returns the order by clause, or nil for the world's own order.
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
