package inspector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

func (p *entitiesPane) footer() ui.Line {
	scansWorld := p.filtering() || p.order != (ordering{}) || p.tree.parent.exists()
	if scansWorld && p.isLargeWorld() && p.page.LoadingNewKey() {
		return ui.Yellow.Text("reading…")
	}
	var marked ui.Line
	if len(p.marks) > 0 {
		marked = ui.Yellow.Text(formatCount(len(p.marks)) + " marked")
	}
	var flattened ui.Line
	if p.page.Value.cond != nil && p.tree.parent.exists() && !p.page.Value.tree.parent.exists() && p.page.Done() {
		flattened = ui.Yellow.Text("too many for a tree")
	}
	return ui.Spaced(2, marked, flattened, position(p.list))
}

func (p *entitiesPane) draw(c ui.Canvas, focused bool) {
	var problem string
	if p.filtering() {
		problem = p.drawFilter(c.Sub(ui.Rect(1, 0, c.W-2, 1)))
		c = c.Below(1)
	}
	p.drawTable(c, focused)

	shown := p.page.Value
	empty := shown.total == 0 && p.page.Key != ""
	below := c.Below(1 + len(shown.pinned))
	switch {
	case p.page.Err != nil:
		problem = link.Message(p.page.Err)
	case empty && shown.lacksNames:
		below.DrawMessage(ui.Muted, namingAdvice(shown.filterText, shown.catalog, p.Status.Foreign))
	case empty && shown.cond != nil && p.Status.Tick > p.Status.HistoryFrom:
		below.DrawMessage(ui.Muted, "No entity matches. One that has died is still in the past: 9 opens the Timeline.")
	case empty && shown.cond != nil:
		below.DrawMessage(ui.Muted, "No entity matches.")
	case empty:
		below.DrawMessage(ui.Muted, "There are no entities yet. n spawns one, and : opens the prompt.")
	}

	if problem != "" {
		lines := ui.Red.Text(problem).Wrap(c.W - 2)
		for i, line := range lines {
			c.Put(0, max(c.H-len(lines), 0)+i, ui.Join(ui.Space(1), line).Left(c.W))
		}
	}
}

// drawTable draws the column titles, the pinned rows, and the rows of the page.
func (p *entitiesPane) drawTable(c ui.Canvas, focused bool) {
	shown := p.page.Value
	rows := slices.Concat(shown.pinned, shown.rows)
	cells := make([][]ui.Line, len(rows))
	for i, row := range rows {
		cells[i] = p.cells(row, i < len(shown.pinned))
	}
	for y, line := range p.table.Lines(p.headings(), cells, c.W-1) {
		c.Put(0, y, line)
		// A pinned entity can have two rows, and only the one with the cursor is highlighted.
		pinned := y <= len(shown.pinned)
		if y > 0 && rows[y-1].ref.ID == p.selection.ref.ID && p.onPin == pinned {
			c.Select(y, focused)
		}
	}
}

func (p *entitiesPane) headings() []ui.Column {
	shown := p.page.Value
	title := func(text string, sorted bool) ui.Line {
		switch {
		case sorted && shown.order.descending:
			return ui.Muted.Bold(text + "↓")
		case sorted:
			return ui.Muted.Bold(text + "↑")
		}
		return ui.Muted.Text(text)
	}
	name := "name"
	if shown.tree.parent.exists() {
		name = "by " + shown.tree.parent.String()
	}

	columns := []ui.Column{
		{Title: title("  id", shown.order.byID() && shown.order.descending)}, // the default order has no arrow
		{Title: title(name, shown.order.byName)},
	}
	for _, f := range shown.columns {
		columns = append(columns, ui.Column{Title: title(f.String(), f.equal(shown.order.by)), Right: isNumeric(f.typ)})
	}
	return append(columns, ui.Column{Title: ui.Muted.Text("components"), Loose: true})
}

// cells returns the cells of a row: the id, the name, the user's columns, and the components.
func (p *entitiesPane) cells(row entityRow, pinned bool) []ui.Line {
	shown := p.page.Value
	mark := ui.Space(1)
	name := ui.Plain.Text(row.ref.Name)
	switch {
	case p.marks.has(row.ref):
		mark = ui.Yellow.Text("●")
		name = ui.Yellow.Bold(row.ref.Name)
	case pinned:
		mark = ui.Magenta.Text("◆")
	case row.onlyAncestor:
		name = ui.Muted.Text(row.ref.Name)
	case shown.cond != nil && len(row.lineage) > 0:
		mark = ui.Accent.Bold("›")
	}
	if row.ref.Dead {
		name = ui.Red.Text(strings.TrimSpace(row.ref.Name + " (dead)"))
	}
	if shown.catalog.glyph.exists() {
		name = ui.Join(row.glyph.Left(max(row.glyph.Width(), 1)), ui.Space(1), name)
	}
	if len(row.lineage) > 0 {
		indent := ui.Space(2 * (len(row.lineage) - 1))
		name = ui.Join(indent, foldMark(row.children > 0, shown.tree.isOpen(row.ref)), name)
	}

	cells := []ui.Line{ui.Spaced(1, mark, ui.Muted.Text(row.ref.ID)), name}
	for i, v := range row.cells {
		var cell ui.Line
		if v != nil {
			cell = formatTyped(shown.columns[i].typ, v)
		}
		cells = append(cells, cell)
	}
	return append(cells, ui.Muted.Text(cmp.Or(p.catalog.Value.componentSummary(row.components), "none")))
}

func foldMark(foldable, open bool) ui.Line {
	switch {
	case !foldable:
		return ui.Space(2)
	case open:
		return ui.Muted.Text("▾ ")
	}
	return ui.Muted.Text("▸ ")
}
