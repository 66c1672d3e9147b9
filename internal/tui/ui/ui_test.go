package ui

import (
	"image/color"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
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
	for _, c := range []struct {
		text  string
		width int
		want  []string
	}{
		{"one two three 龍龍龍龍龍", 9, []string{"one two ", "three ", "龍龍龍龍", "龍"}},
		{"deleting the item", 13, []string{"deleting ", "the item"}},
		{"deleting items", 9, []string{"deleting ", "items"}},
	} {
		if got := texts(Plain.Text(c.text).Wrap(c.width)); !slices.Equal(got, c.want) {
			t.Errorf("%q at width %d: got %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

func TestTableColumnsDoNotShrink(t *testing.T) {
	var table Table
	columns := []Column{
		{Title: Plain.Text("n"), Right: true},
		{Title: Plain.Text("rest"), Loose: true},
	}
	for _, c := range []struct{ number, rest, want string }{
		{"1000", "short", "1000  short"},
		{"7", "much too long", "   7  much …"},
	} {
		rows := [][]Line{{Plain.Text(c.number), Plain.Text(c.rest)}}
		if got := table.Lines(columns, rows, 12)[1].String(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// However wide characters overlap, the text after them stays in its column.
func TestCanvasKeepsColumns(t *testing.T) {
	characters := rapid.SampledFrom([]string{"a", "龍", "🙂", "e\u0301", "\x1b", "\xff", "\u200b"})
	rapid.Check(t, func(t *rapid.T) {
		const width = 12
		c := NewCanvas(width+1, 1)
		c.Put(width, 0, Plain.Text("|"))
		for range 5 {
			text := strings.Join(rapid.SliceOf(characters).Draw(t, "text"), "")
			x := rapid.IntRange(0, width).Draw(t, "x")
			c.Sub(Rect(0, 0, width, 1)).Put(x, 0, Plain.Text(text))
		}
		if row := c.render(&Theme{}); ansi.StringWidthWc(row) != width+1 || !strings.HasSuffix(row, "|") {
			t.Fatalf("the row is %q", row)
		}
	})
}

func TestFrame(t *testing.T) {
	for width, want := range map[int]string{
		2: "╭╮\n││\n╰╯",
		3: "╭…╮\n│ │\n╰…╯",
		9: "╭ top ──╮\n│       │\n╰── end ╯",
	} {
		c := NewCanvas(width, 3)
		c.Put(0, 1, Plain.Text("covered"))
		c.Frame(Plain, Plain.Text("top"), Plain.Text("end"))
		if got := ansi.Strip(c.render(&Theme{})); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestInvisibleColourIsReplaced(t *testing.T) {
	white, black := RGB(255, 255, 255), RGB(0, 0, 0)
	for _, c := range []struct {
		light     bool
		color     Color
		wantPlain bool
	}{
		{light: true, color: white, wantPlain: true},
		{light: true, color: black},
		{color: white},
		{color: black, wantPlain: true},
	} {
		theme := Theme{light: c.light}
		if got := theme.Render(c.color.Text("x")); (got == "x") != c.wantPlain {
			t.Errorf("%+v is rendered as %q", c, got)
		}
	}
}

func TestThemeFollowsTheBackground(t *testing.T) {
	var theme Theme
	onDark := theme.Render(Red.Text("x"))
	theme.Update(tea.BackgroundColorMsg{Color: color.White})
	if onLight := theme.Render(Red.Text("x")); onLight == onDark {
		t.Errorf("red is %q on both backgrounds", onLight)
	}
}
