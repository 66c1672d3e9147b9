package inspector

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

func (j *journey) text() string { return ansi.Strip(j.screen.View().Content) }

// squeezed returns the screen's text with single spaces, so that a test need not know the width of
// a column.
func (j *journey) squeezed() string {
	lines := strings.Split(j.text(), "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Join(lines, "\n")
}

// sees fails unless the screen has the texts, in this order.
func (j *journey) sees(texts ...string) *journey {
	j.Helper()
	rest := j.squeezed()
	for _, text := range texts {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		if !found {
			j.Fatalf("no %q on the screen, in its place:\n%s", text, j.text())
		}
	}
	return j
}

func (j *journey) seesNo(text string) *journey {
	j.Helper()
	if strings.Contains(j.squeezed(), text) {
		j.Fatalf("%q is on the screen:\n%s", text, j.text())
	}
	return j
}

// cells returns the screen as a terminal would hold it.
func (j *journey) cells() uv.ScreenBuffer {
	buffer := uv.NewScreenBuffer(j.screen.size.X, j.screen.size.Y)
	uv.NewStyledString(j.screen.View().Content).Draw(buffer, buffer.Bounds())
	return buffer
}

// textWithStyle returns the text of the cells whose style satisfies pick, with single spaces.
func (j *journey) textWithStyle(pick func(uv.Style) bool) string {
	var text strings.Builder
	cells := j.cells()
	for y := range cells.Height() {
		for x := range cells.Width() {
			if cell := cells.CellAt(x, y); cell != nil && pick(cell.Style) {
				text.WriteString(cell.Content)
			} else {
				text.WriteByte(' ')
			}
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func (j *journey) onBackground(bg ui.Color) string {
	sample := uv.NewScreenBuffer(1, 1)
	uv.NewStyledString(j.screen.theme.Render(ui.Plain.Text("x").On(bg))).Draw(sample, sample.Bounds())
	return j.textWithStyle(func(s uv.Style) bool { return s.Bg == sample.CellAt(0, 0).Style.Bg })
}

// cursorOn fails unless the highlighted row has the text.
func (j *journey) cursorOn(text string) *journey {
	j.Helper()
	if row := j.onBackground(ui.Selected); !strings.Contains(row, text) {
		j.Fatalf("the cursor is on %q, not %q:\n%s", row, text, j.text())
	}
	return j
}

// worldHas fails unless an expression has a value in the world.
func (j *journey) worldHas(expression, want string) *journey {
	j.Helper()
	results, err := j.other.Exec(j.Context(), repl.Request{Text: "print " + expression})
	if err != nil {
		j.Fatal(err)
	}
	if got := render.Text(results[0]); got != want {
		j.Fatalf("%s is %s, want %s:\n%s", expression, got, want, j.text())
	}
	return j
}
