// Package ui holds the parts of a screen that know nothing of worlds: styled
// text, a canvas, lists, key bindings and a text editor.
package ui

import (
	"fmt"
	"image/color"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
)

// Color is a role, to which a [Theme] gives a colour, or else an [RGB] colour.
type Color uint32

// The roles. Plain is the terminal's own colour.
const (
	Plain Color = iota
	Muted
	Faint
	Blue
	Cyan
	Green
	Yellow
	Orange
	Red
	Magenta
	Area // for large blocks
	// These are backgrounds.
	Selected
	Resting // the selection of a pane without the focus
	Matched

	Accent = Blue
	exact  = Color(1) << 24
)

// RGB returns a colour that a theme changes only if it would not show.
func RGB(r, g, b uint8) Color { return exact | Color(r)<<16 | Color(g)<<8 | Color(b) }

var palette = [...]struct{ light, dark string }{
	Muted: {"#687083", "#8b93a7"}, Faint: {"#b4bac7", "#4a5165"},
	Blue: {"#2860c8", "#7aa9f7"}, Cyan: {"#0b7285", "#6fcbd9"}, Green: {"#2f7a2a", "#9bcf7f"},
	Yellow: {"#8f6400", "#e8c574"}, Orange: {"#b1500f", "#f0a070"}, Red: {"#c42b3c", "#f27c8a"},
	Magenta:  {"#8440bd", "#c5a0f5"},
	Area:     {"#8fb3ec", "#4f74b5"},
	Selected: {"#cfe0fc", "#2d4273"}, Resting: {"#e6e9ef", "#2c3040"}, Matched: {"#fbe9a9", "#5a4a1a"},
}

// Style is how text looks.
type Style struct {
	Fg, Bg          Color
	Bold, Underline bool
}

// Theme turns styles into escape codes. Its zero value suits a dark terminal.
type Theme struct {
	light   bool
	profile colorprofile.Profile
	codes   map[Style][2]string
}

// Update takes note of what a message says about the terminal.
func (t *Theme) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BackgroundColorMsg:
		t.light, t.codes = !msg.IsDark(), nil
	case tea.ColorProfileMsg:
		t.profile, t.codes = msg.Profile, nil
	}
}

// Render spells a line for the terminal.
func (t *Theme) Render(line Line) string {
	var b strings.Builder
	for _, s := range line {
		t.write(&b, s.style, s.text)
	}
	return b.String()
}

func (t *Theme) write(b *strings.Builder, s Style, text string) {
	codes, ok := t.codes[s]
	if !ok {
		if t.codes == nil || len(t.codes) > 4096 { // a game may animate its colours
			t.codes = map[Style][2]string{}
		}
		codes[0], codes[1], _ = strings.Cut(t.resolve(s).Render("x"), "x")
		t.codes[s] = codes
	}
	b.WriteString(codes[0])
	b.WriteString(text)
	b.WriteString(codes[1])
}

func (t *Theme) resolve(s Style) lipgloss.Style {
	out := lipgloss.NewStyle().Bold(s.Bold).Underline(s.Underline)
	if t.profile == colorprofile.Unknown || t.profile > colorprofile.ANSI {
		return out.Foreground(t.color(s.Fg)).Background(t.color(s.Bg))
	}
	// With few colours or none, attributes stand in for the soft ones.
	switch {
	case s.Bg == Selected:
		return out.Reverse(true)
	case s.Bg != Plain:
		out = out.Underline(true)
	}
	switch {
	case s.Fg == Muted || s.Fg == Faint:
		return out.Faint(true)
	case t.profile == colorprofile.ANSI:
		return out.Foreground(t.color(s.Fg))
	}
	return out
}

func (t *Theme) color(c Color) color.Color {
	switch {
	case c == Plain, c >= exact && t.hides(c):
		return lipgloss.NoColor{}
	case c >= exact:
		return lipgloss.Color(fmt.Sprintf("#%06x", uint32(c-exact)))
	}
	return lipgloss.LightDark(!t.light)(lipgloss.Color(palette[c].light), lipgloss.Color(palette[c].dark))
}

// hides reports whether an [RGB] colour is too like the background, as a game's white is on a light terminal.
func (t *Theme) hides(c Color) bool {
	luma := (299*(c>>16&0xff) + 587*(c>>8&0xff) + 114*(c&0xff)) / 1000
	return (t.light && luma > 230) || (!t.light && luma < 25)
}
