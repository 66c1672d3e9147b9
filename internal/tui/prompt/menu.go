package prompt

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// Menu offers ways to finish the word before an editor's cursor.
type Menu struct {
	Loop   *ui.Loop
	Conn   repl.Conn
	Editor *ui.Editor
	// Prefix is the command that the text continues, if it is not one itself.
	Prefix string
	// Changed, if set, is called after a candidate is typed.
	Changed func()

	offer  repl.Completion
	chosen int // counting from 1; 0 is none
	serial int
}

// Open reports whether there is anything on offer.
func (m *Menu) Open() bool { return len(m.offer.Candidates) > 0 }

// Close withdraws the offer, and any that is on its way.
func (m *Menu) Close() {
	m.serial++
	m.offer, m.chosen = repl.Completion{}, 0
}

// Suggest makes an offer, if the cursor is in the middle of something.
func (m *Menu) Suggest() {
	if before := m.Editor.Before(); before == "" || strings.ContainsAny(before[len(before)-1:], " \n") {
		m.Close()
		return
	}
	m.ask(func(before string) {
		word := before[m.offer.Start:]
		if (len(m.offer.Candidates) == 1 && m.offer.Candidates[0] == word) || (word == "" && !strings.ContainsAny(before[len(before)-1:], ".{")) {
			m.Close()
		}
	})
}

// Next types the next candidate, or the previous if by is -1.
func (m *Menu) Next(by int) {
	if m.chosen == 0 {
		// What is on offer may be for the text of a moment ago.
		m.ask(func(string) { m.choose(by) })
		return
	}
	m.choose(by)
}

func (m *Menu) choose(by int) {
	n := len(m.offer.Candidates)
	if n == 0 {
		return
	}
	m.chosen = (max(m.chosen+by, 0)+n-1)%n + 1
	m.Editor.Replace(m.offer.Start, m.offer.Candidates[m.chosen-1])
	if n == 1 {
		m.Close()
	}
	if m.Changed != nil {
		m.Changed()
	}
}

func (m *Menu) ask(then func(before string)) {
	m.serial++
	m.chosen = 0
	serial, before, prefix := m.serial, m.Editor.Before(), m.Prefix
	ui.Go(m.Loop, func(ctx context.Context) (repl.Completion, error) {
		if offer, ok := completeFile(before); ok && prefix == "" {
			return offer, nil
		}
		offer, err := m.Conn.Complete(ctx, prefix+before)
		offer.Start -= len(prefix)
		return offer, err
	}, func(offer repl.Completion, err error) {
		switch {
		case serial != m.serial:
		case err != nil || before != m.Editor.Before() || offer.Start < 0 || offer.Start > len(before):
			m.Close()
		default:
			m.offer = offer
			then(before)
		}
	})
}

// Line lists the candidates, scrolled to show the chosen one.
func (m *Menu) Line(width int) (line ui.Line) {
	for i, candidate := range m.offer.Candidates {
		item := ui.Muted.Text(" " + candidate + " ")
		if i+1 == m.chosen {
			item = ui.Plain.Bold(" " + candidate + " ").On(ui.Selected)
		}
		if i < m.chosen && len(line) > 0 && line.Width()+item.Width() >= width {
			line = ui.Muted.Text("…")
		}
		line = append(line, item...)
	}
	return line.Fit(width)
}

var fileArgument = regexp.MustCompile(`(?i)(?:^|[;{\n])\s*(?:source|save|export\s[^;\n]*\bto)\s+("[^"]*"?|[^\s;"(]*)$`)

// completeFile offers files where a command takes one. They are the client's, so the world cannot.
func completeFile(before string) (offer repl.Completion, ok bool) {
	m := fileArgument.FindStringSubmatch(before)
	if m == nil {
		return offer, false
	}
	offer.Start = len(before) - len(m[1])
	typed, err := strconv.Unquote(m[1])
	if err != nil {
		typed = strings.TrimPrefix(m[1], `"`)
	}
	dir, start := filepath.Split(typed)
	folder := dir
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(dir, "~/") {
		folder = home + dir[1:]
	}
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be read has nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || (start == "" && name[0] == '.') {
			continue
		}
		name = dir + name
		if entry.IsDir() {
			name += "/"
		}
		if quoted := strconv.Quote(name); strings.ContainsAny(name, " ;(){}'`") || len(quoted) > len(name)+2 {
			name = quoted
		}
		offer.Candidates = append(offer.Candidates, name)
	}
	return offer, true
}
