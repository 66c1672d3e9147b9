package inspector

import (
	"cmp"
	"context"
	"fmt"
	"image"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// A view with few entities is read an entity at a time, which gives each its exact place and glyph.
// In a crowded view the world groups the entities by cell, and only those with a rare glyph are read
// one by one. Either way, the size of the reply depends on the screen and not on the world.

// minUngrouped is how many entities even the smallest view reads one by one.
const minUngrouped = 2048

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
	// appearance is that of the most telling entity.
	appearance appearance
	// sameGlyphCount is how many of the entities have the glyph of that entity.
	sameGlyphCount int64
	// dots has the braille dot of each entity's place in the cell. It is 0 in a crowded view.
	dots rune
}

// appearance is how an entity is drawn.
type appearance struct {
	glyph ui.Line // nil if the entity has none
	color ui.Color
}

func appearanceOf(glyph, color any) appearance {
	return appearance{glyph: glyphOf(glyph, color), color: colorOf(color)}
}

// mapEntity is one entity in view.
type mapEntity struct {
	x, y       float64
	matches    bool
	appearance appearance
	symbol     string // the text of appearance.glyph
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

// maxUngrouped returns the most entities that are read one by one. That is enough for a floor of tiles
// with something on each.
func (r chartRequest) maxUngrouped() int64 {
	return int64(max(2*r.view.Dx()*r.view.Dy(), minUngrouped))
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
	expectsFew := r.expected <= r.maxUngrouped()
	if expectsFew {
		entities, total, err := r.readEntities(ctx, conn, r.inView())
		if err != nil || total <= r.maxUngrouped() {
			return r.chartOf(entities), err
		}
	}

	grouped, err := r.readCells(ctx, conn)
	switch {
	case err != nil:
		return chart{}, err
	case !expectsFew && grouped.total <= r.maxUngrouped():
		r.expected = grouped.total
		return r.read(ctx, conn)
	}
	return r.addRareEntities(ctx, conn, grouped)
}

// readEntities reads at most maxUngrouped of the entities that meet cond, and counts them all.
func (r chartRequest) readEntities(
	ctx context.Context, conn repl.Conn, cond link.Code,
) (entities []mapEntity, total int64, err error) {
	x, y := r.grid.position("self")
	columns := link.List(", ", x, y, link.Fill("((%) ? true : false)", r.matches()), r.glyph.of("self"), r.color.of("self"))
	window := link.Window{Rows: int(r.maxUngrouped())}
	rows, err := link.Scan[repl.Rows](ctx, conn, window, link.Fill("select % where %", columns, cond))
	for _, row := range rows.Rows {
		e := mapEntity{matches: as[bool](row[2]), appearance: appearanceOf(row[3], row[4])}
		e.x, _ = number(row[0])
		e.y, _ = number(row[1])
		e.symbol = e.appearance.glyph.String()
		entities = append(entities, e)
	}
	return entities, int64(rows.Total), err
}

// chartOf sorts entities into cells, and picks the most telling entity of each.
func (r chartRequest) chartOf(entities []mapEntity) chart {
	frequency := map[string]int{}
	byCell := map[image.Point][]mapEntity{}
	for _, e := range entities {
		frequency[e.symbol]++
		cell := r.grid.cell(e.x, e.y)
		byCell[cell] = append(byCell[cell], e)
	}

	out := chart{grid: r.grid, cells: map[image.Point]cellSummary{}, total: int64(len(entities))}
	for cell, inCell := range byCell {
		top := mostTelling(inCell, frequency)
		summary := cellSummary{count: int64(len(inCell)), appearance: top.appearance}
		for _, e := range inCell {
			summary.dots |= r.grid.dot(e.x, e.y)
			if e.matches {
				summary.matches++
			}
			if e.symbol == top.symbol {
				summary.sameGlyphCount++
			}
		}
		out.cells[cell] = summary
		out.busiest = max(out.busiest, summary.count)
	}
	return out
}

// mostTelling returns the entity that says most about a cell. A match of the filter comes first,
// then an entity with a glyph, and then the one whose glyph is rarest.
func mostTelling(entities []mapEntity, frequency map[string]int) mapEntity {
	top := entities[0]
	for _, e := range entities[1:] {
		order := cmp.Or(
			trueFirst(e.matches, top.matches),
			trueFirst(e.symbol != "", top.symbol != ""),
			cmp.Compare(frequency[e.symbol], frequency[top.symbol]))
		if order < 0 {
			top = e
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
		r.representative(),
		link.Fill("floor(% / %)", x, r.grid.width),
		link.Fill("floor(% / %)", y, r.grid.height),
		link.Raw("count()"),
		link.Fill("count(%)", r.matches()))
	query := link.Fill("select % where % group by 2, 3", columns, r.inView())
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{}, query)
	if err != nil {
		return chart{}, err
	}
	appearances, err := r.readAppearances(ctx, conn, firstColumnRefs(rows))
	if err != nil {
		return chart{}, err
	}

	out := chart{grid: r.grid, cells: make(map[image.Point]cellSummary, len(rows.Rows))}
	for i, row := range rows.Rows {
		x, _ := number(row[1])
		y, _ := number(row[2])
		cell := image.Pt(int(x), int(y))
		count := as[int64](row[3])

		// A cell can have several rows, because 0 and -0 may be separate groups.
		summary := out.cells[cell]
		summary.count += count
		summary.sameGlyphCount = summary.count
		summary.matches += as[int64](row[4])
		summary.appearance = appearances[i]
		out.cells[cell] = summary
		out.total += count
		out.busiest = max(out.busiest, summary.count)
	}
	return out, nil
}

// representative returns an aggregate that picks the entity whose glyph and colour a cell shows. It
// prefers an entity that has a glyph.
func (r chartRequest) representative() link.Code {
	if !r.glyph.exists() {
		return link.Raw("max(self)")
	}
	return link.Fill("max(% != nil ? self : nil) ?? max(self)", r.glyph.of("self"))
}

// readAppearances returns the appearance of each entity.
func (r chartRequest) readAppearances(ctx context.Context, conn repl.Conn, entities refs) ([]appearance, error) {
	appearances := make([]appearance, len(entities))
	if len(entities) == 0 || (!r.glyph.exists() && !r.color.exists()) {
		return appearances, nil
	}
	code := link.Fill("print map(%, [%, %])", entities.asList(), r.glyph.of("#"), r.color.of("#"))
	result, err := link.Scan[repl.Value](ctx, conn, link.Window{}, code)
	for i, item := range as[[]any](result.Value) {
		pair := as[[]any](item)
		appearances[i] = appearanceOf(pair[0], pair[1])
	}
	return appearances, err
}

// addRareEntities draws the entities that have a rare glyph over the cells of a crowded chart.
func (r chartRequest) addRareEntities(ctx context.Context, conn repl.Conn, crowded chart) (chart, error) {
	rare, err := r.readRareGlyphs(ctx, conn)
	if err != nil || len(rare) == 0 {
		return crowded, err
	}
	entities, _, err := r.readEntities(ctx, conn, link.Fill("% in % && %", r.glyph.of("self"), rare, r.inView()))
	for cell, top := range r.chartOf(entities).cells {
		summary, occupied := crowded.cells[cell]
		hidesMatch := summary.matches > 0 && top.matches == 0
		if occupied && !hidesMatch && top.appearance.glyph != nil {
			summary.appearance = top.appearance
			summary.sameGlyphCount = top.sameGlyphCount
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
