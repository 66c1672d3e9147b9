package inspector

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

func TestPagerScrollsAndRewraps(t *testing.T) {
	var lines []ui.Line
	for i := 1; i <= 5; i++ {
		lines = append(lines, ui.Plain.Text(fmt.Sprintf("start of line %d, end %d", i, i)))
	}
	p := newPager("Title", prompt.Plain(lines...), func() {})

	// Each step scrolls the pager and then draws it at a size.
	for _, step := range []struct {
		name          string
		scroll        int
		width, height int
		wantFirstRow  string
		wantFooter    string
	}{
		{"opened", 0, 34, 4, "start of line 1, end 1", "3 more ↓"},
		{"down", 1, 34, 4, "start of line 2, end 2", "2 more ↓"},
		{"past the end", 100, 34, 4, "start of line 4, end 4", ""},
		{"narrower", 0, 22, 4, "end 2", "5 more ↓"},
		{"wider and taller", 0, 34, 6, "start of line 2, end 2", ""},
		{"past the start", -100, 34, 6, "start of line 1, end 1", "1 more ↓"},
	} {
		p.scroll(step.scroll)
		canvas := ui.NewCanvas(step.width, step.height)
		p.draw(canvas)

		rows := strings.Split(ansi.Strip(canvas.View(&ui.Theme{}).Content), "\n")
		got := []string{strings.Trim(rows[1], "│ "), strings.Trim(rows[len(rows)-1], "╰─╯ ")}
		if want := []string{step.wantFirstRow, step.wantFooter}; !slices.Equal(got, want) {
			t.Errorf("%s: the first row and the footer are %q, want %q", step.name, got, want)
		}
	}
}
