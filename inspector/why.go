package inspector

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// why opens a dialog that lists who changed an entity or a value, up to the tick that the panes show.
func (s *session) why(place link.Code) {
	code := link.Fill("why %", place)
	if moment := s.Moment(); moment != nil && moment.TickUnderWay() <= s.presentTickUnderWay() {
		code = link.Fill("why % until %", place, moment.TickUnderWay())
	}
	s.runThen(code, func(results []repl.Result, err error) {
		if err == nil && s.dialog == nil {
			answer := s.newWhyDialog(code.String(), place, arrangeWhy(results))
			s.open(s.withRecordKey(answer, results))
		}
	})
}

// whyDialog is a pager with a cursor on the rows of the why command.
type whyDialog struct {
	*pager
	session *session
	// place is the entity or the value that the rows are about.
	place  link.Code
	writes [][]any
	table  *prompt.Table
	// firstLine is the index in the pager's lines of the first write.
	firstLine int
	cursor    int
}

func (s *session) newWhyDialog(title string, place link.Code, results []repl.Result) dialog {
	d := &whyDialog{session: s, place: place}
	var lines []prompt.Output
	for _, result := range results {
		rows, isTable := result.(repl.Rows)
		if !isTable {
			lines = append(lines, prompt.Plain(prompt.Result(result)...)...)
			continue
		}
		if rows.Total == 0 {
			continue
		}
		table := prompt.NewTable(rows)
		table.Advice = "ctrl+t scrolls the table"
		if rows.Columns[0] == "tick" {
			d.table = table
			d.writes = rows.Rows
			d.firstLine = len(lines) + 1
		}
		lines = append(lines, table.Grid()...)
	}
	d.pager = newPager(title, lines, s.closeDialog)
	if d.writes == nil {
		return d.pager
	}
	return d
}

// cursorRow returns the row of the pager, after wrapping, at which the selected write starts.
func (d *whyDialog) cursorRow() int {
	return len(prompt.LayOut(d.lines[:min(d.firstLine+d.cursor, len(d.lines))], d.viewport.Width()))
}

func (d *whyDialog) moveCursor(rows int) {
	wanted := d.cursor + rows
	d.cursor = max(min(wanted, len(d.writes)-1), 0)
	if d.cursor != wanted {
		d.scroll(rows) // This brings the notes above and below the table into view.
	}
	row := d.cursorRow()
	d.viewport.SetYOffset(max(min(d.viewport.YOffset(), row), row+1-d.viewport.Height()))
}

func (d *whyDialog) draw(c ui.Canvas) {
	d.drawText(c).Select(d.cursorRow()-d.viewport.YOffset(), true)
}

func (d *whyDialog) goToWrite() {
	row := d.writes[d.cursor]
	selected := write{place: d.place, tick: as[int64](row[0]), author: as[string](row[1])}
	const pathFromEnd = 3 // Every table of why ends with the path, the old value and the new value.
	for _, newer := range d.writes[:d.cursor] {
		samePath := newer[len(newer)-pathFromEnd] == row[len(row)-pathFromEnd]
		if newer[0] == row[0] && newer[1] == row[1] && samePath {
			selected.later++
		}
	}
	d.close()
	d.session.showWrite(selected)
}

// openTable shows the writes with nothing cut. Closing that view returns to the dialog.
func (d *whyDialog) openTable() {
	shown := d.session.dialog // This is d, or a recordOffer around it.
	d.session.open(newTableViewer(d.table, func() { d.session.open(shown) }))
}

func (d *whyDialog) keys() []ui.Binding {
	return slices.Concat(
		[]ui.Binding{ui.Bind("enter", "look at the moment of this change", d.goToWrite).Hinted("go there")},
		ui.Motions(func() int { return d.viewport.Height() }, d.moveCursor),
		[]ui.Binding{ui.Bind("ctrl+t", "scroll through the whole table", d.openTable)},
		[]ui.Binding{ui.Bind("esc q ? ctrl+c", "close", d.close).Hinted("close")},
	)
}
