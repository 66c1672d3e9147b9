package ui

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func texts(lines []Line) (all []string) {
	for _, line := range lines {
		all = append(all, line.String())
	}
	return all
}

func TestFit(t *testing.T) {
	for width, want := range []string{"", "…", "a…", "a …", "a龍…", "a龍e\u0301z"} {
		if got := Plain.Text("a龍e\u0301z").Fit(width).String(); got != want {
			t.Errorf("in %d cells it is %q, want %q", width, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	want := []string{"one two ", "three ", "龍龍龍龍", "龍"}
	if got := texts(Plain.Text("one two three 龍龍龍龍龍").Wrap(9)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTableKeepsItsColumnsStill(t *testing.T) {
	var table Table
	columns := []Column{{Title: Plain.Text("n"), Right: true}, {Title: Plain.Text("rest"), Loose: true}}
	for _, c := range [][3]string{{"1000", "short", "1000  short"}, {"7", "much too long", "   7  much …"}} {
		if got := table.Lines(columns, [][]Line{{Plain.Text(c[0]), Plain.Text(c[1])}}, 12)[1].String(); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

// However wide characters overlap, what follows them stays in its column.
func TestCanvasKeepsColumns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const width = 12
		c := NewCanvas(width+1, 1)
		c.Put(width, 0, Plain.Text("|"))
		for range 5 {
			text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "龍", "🙂", "e\u0301", "\x1b", "\xff", "\u200b"})).Draw(t, "text"), "")
			c.Sub(Rect(0, 0, width, 1)).Put(rapid.IntRange(0, width).Draw(t, "x"), 0, Plain.Text(text))
		}
		if row, _ := c.Render(&Theme{}); ansi.StringWidthWc(row) != width+1 || !strings.HasSuffix(row, "|") {
			t.Fatalf("the row is %q", row)
		}
	})
}

func TestAColourThatWouldNotShowIsPlain(t *testing.T) {
	white, black := RGB(255, 255, 255).Text("x"), RGB(0, 0, 0).Text("x")
	light, dark := Theme{light: true}, Theme{}
	if light.Render(white) != "x" || dark.Render(black) != "x" || light.Render(black) == "x" || dark.Render(white) == "x" {
		t.Errorf("got %q", []string{light.Render(white), dark.Render(black), light.Render(black), dark.Render(white)})
	}
}
