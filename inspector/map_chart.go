package inspector

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// A view with few entities is read an entity at a time, which gives each its exact place and glyph.
// In a crowded view the world groups the entities by cell, and only those with a rare glyph are read
// singly. Either way, the size of the reply depends on the screen and not on the world.

// minSingleEntities is how many entities even the smallest view reads singly.
const minSingleEntities = 2048

// chart holds a summary of each occupied cell in view.
type chart struct {
	grid  grid // the grid that the chart was read for
	cells map[image.Point]cellSummary
	// total is the number of entities in view, and busiest the most in one cell.
	total, busiest int64
}

// cellSummary describes the entities in one cell.
type cellSummary struct {
	count   int64
	matches int64 // how many of the entities meet the filter
	// look is that of the most telling entity, and alike counts the entities with the same glyph.
	look  look
	alike int64
	// dots has the braille dot of each entity's place in the cell. It is 0 in a crowded view.
	dots rune
}

// look is how an entity is drawn.
type look struct {
	glyph ui.Line // nil if the entity has none
	color ui.Color
}

func lookOf(glyph, color any) look { return look{glyph: glyphOf(glyph, color), color: colorOf(color)} }

// sighting is one entity in view.
type sighting struct {
	x, y    float64
	matches bool
	look    look
	symbol  string // the text of look.glyph
}

// chartRequest describes a chart to read. It is a copy of the pane's state, so that the read can run
// on another goroutine.
type chartRequest struct {
	grid         grid
	view         image.Rectangle
	glyph, color field
	// filter and hidden are conditions. Either may be nil.
	filter, hidden link.Code
	// expected is an estimate of the number of entities in view. A good one saves a scan.
	expected int64
}

func (r chartRequest) key() string { return fmt.Sprint(r.grid.key(), r.view, r.filter, "/", r.hidden) }

// maxSingles returns the most entities that are read singly. That is enough for a floor of tiles
// with something on each.
func (r chartRequest) maxSingles() int64 {
	return int64(max(2*r.view.Dx()*r.view.Dy(), minSingleEntities))
}

// inView returns the condition that an entity is drawn.
func (r chartRequest) inView() link.Code { return excluding(r.grid.within(r.view), r.hidden) }

// excluding returns the condition that an entity meets cond and not hidden, which may be nil.
func excluding(cond, hidden link.Code) link.Code {
	if hidden == nil {
		return cond
	}
	// The ! operator would also exclude the entities for which hidden is nil.
	return link.Fill("% && ((%) ? false : true)", cond, hidden)
}

func (r chartRequest) matches() link.Code {
	if r.filter == nil {
		return link.Raw("false")
	}
	return r.filter
}

// read starts with the kind of read that the expected number of entities calls for, and turns to the
// other kind if the estimate was wrong.
func (r chartRequest) read(ctx context.Context, conn repl.Conn) (chart, error) {
	expectsFew := r.expected <= r.maxSingles()
	if expectsFew {
		seen, total, err := r.readSightings(ctx, conn, r.inView())
		if err != nil || total <= r.maxSingles() {
			return r.chartOf(seen), err
		}
	}

	grouped, err := r.readCells(ctx, conn)
	switch {
	case err != nil:
		return chart{}, err
	case !expectsFew && grouped.total <= r.maxSingles():
		r.expected = grouped.total
		return r.read(ctx, conn)
	}
	return r.addRareEntities(ctx, conn, grouped)
}

// readSightings reads at most maxSingles of the entities that meet cond, and counts them all.
func (r chartRequest) readSightings(
	ctx context.Context, conn repl.Conn, cond link.Code,
) (seen []sighting, total int64, err error) {
	x, y := r.grid.position("self")
	columns := link.List(", ", x, y, link.Fill("((%) ? true : false)", r.matches()), r.glyph.of("self"), r.color.of("self"))
	window := link.Window{Rows: int(r.maxSingles())}
	rows, err := link.Scan[repl.Rows](ctx, conn, window, link.Fill("select % where %", columns, cond))
	for _, row := range rows.Rows {
		s := sighting{matches: as[bool](row[2]), look: lookOf(row[3], row[4])}
		s.x, _ = number(row[0])
		s.y, _ = number(row[1])
		s.symbol = s.look.glyph.String()
		seen = append(seen, s)
	}
	return seen, int64(rows.Total), err
}

// chartOf sorts entities into cells, and picks the most telling entity of each.
func (r chartRequest) chartOf(seen []sighting) chart {
	frequency := map[string]int{}
	byCell := map[image.Point][]sighting{}
	for _, s := range seen {
		frequency[s.symbol]++
		cell := r.grid.cell(s.x, s.y)
		byCell[cell] = append(byCell[cell], s)
	}

	out := chart{grid: r.grid, cells: map[image.Point]cellSummary{}, total: int64(len(seen))}
	for cell, entities := range byCell {
		top := mostTelling(entities, frequency)
		summary := cellSummary{count: int64(len(entities)), look: top.look}
		for _, s := range entities {
			summary.dots |= r.grid.dot(s.x, s.y)
			if s.matches {
				summary.matches++
			}
			if s.symbol == top.symbol {
				summary.alike++
			}
		}
		out.cells[cell] = summary
		out.busiest = max(out.busiest, summary.count)
	}
	return out
}

// mostTelling returns the entity that says most about a cell. A match of the filter comes first,
// then an entity with a glyph, and then the one whose glyph is rarest.
func mostTelling(entities []sighting, frequency map[string]int) sighting {
	top := entities[0]
	for _, s := range entities[1:] {
		order := cmp.Or(
			trueFirst(s.matches, top.matches),
			trueFirst(s.symbol != "", top.symbol != ""),
			cmp.Compare(frequency[s.symbol], frequency[top.symbol]))
		if order < 0 {
			top = s
		}
	}
	return top
}

// trueFirst compares two bools, for an order in which true comes before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// readCells has the world group the entities in view by cell.
func (r chartRequest) readCells(ctx context.Context, conn repl.Conn) (chart, error) {
	x, y := r.grid.position("self")
	columns := link.List(", ",
		link.Fill("floor(% / %)", x, r.grid.width),
		link.Fill("floor(% / %)", y, r.grid.height),
		link.Raw("count()"),
		link.Fill("count(%)", r.matches()),
		anyValueOf(r.glyph),
		anyValueOf(r.color))
	query := link.Fill("select % where % group by 1, 2", columns, r.inView())
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{}, query)

	out := chart{grid: r.grid, cells: make(map[image.Point]cellSummary, len(rows.Rows))}
	for _, row := range rows.Rows {
		x, _ := number(row[0])
		y, _ := number(row[1])
		cell := image.Pt(int(x), int(y))
		count := as[int64](row[2])

		// A cell can have several rows, because 0 and -0 may be separate groups.
		summary := out.cells[cell]
		summary.count += count
		summary.alike = summary.count
		summary.matches += as[int64](row[3])
		summary.look = lookOf(row[4], row[5])
		out.cells[cell] = summary
		out.total += count
		out.busiest = max(out.busiest, summary.count)
	}
	return out, err
}

// anyValueOf returns an aggregate that picks one value of a field from a group.
func anyValueOf(f field) link.Code {
	if !f.exists() {
		return link.Raw("fromJSON(nil)")
	}
	// A struct and an enum with data have no order, but their JSON has.
	if slices.ContainsFunc(f.typ.Required().Fields, func(member schema.Field) bool { return member.Type != nil }) {
		return link.Fill("fromJSON(max(toJSON(%)))", f.of("self"))
	}
	return link.Fill("max(%)", f.of("self"))
}

// addRareEntities draws the entities that have a rare glyph over the cells of a crowded chart.
func (r chartRequest) addRareEntities(ctx context.Context, conn repl.Conn, crowded chart) (chart, error) {
	rare, err := r.readRareGlyphs(ctx, conn)
	if err != nil || len(rare) == 0 {
		return crowded, err
	}
	seen, _, err := r.readSightings(ctx, conn, link.Fill("% in % && %", r.glyph.of("self"), rare, r.inView()))
	for cell, top := range r.chartOf(seen).cells {
		summary, occupied := crowded.cells[cell]
		hidesMatch := summary.matches > 0 && top.matches == 0
		if occupied && !hidesMatch && top.look.glyph != nil {
			summary.look = top.look
			summary.alike = top.alike
			crowded.cells[cell] = summary
		}
	}
	return crowded, err
}

// readRareGlyphs returns the rarest glyphs in view. Their entities fill at most half of the cells.
func (r chartRequest) readRareGlyphs(ctx context.Context, conn repl.Conn) (rare []any, err error) {
	const maxRareGlyphs = 100
	if !r.glyph.exists() {
		return nil, nil
	}
	glyph := r.glyph.of("self")
	query := link.Fill("select %, count() where % != nil && % group by 1 order by 2", glyph, glyph, r.inView())
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{Rows: maxRareGlyphs}, query)

	room := int64(r.view.Dx() * r.view.Dy() / 2)
	for _, row := range rows.Rows {
		room -= as[int64](row[1])
		if room < 0 {
			break
		}
		rare = append(rare, row[0])
	}
	return rare, err
}
