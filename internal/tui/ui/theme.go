package ui

import (
	"image/color"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
)

// palette holds the colour of each role on a light terminal and on a dark one.
var palette = [...]struct{ light, dark string }{
	Muted:             {"#687083", "#8b93a7"},
	Faint:             {"#b4bac7", "#4a5165"},
	Blue:              {"#2860c8", "#7aa9f7"},
	Cyan:              {"#0b7285", "#6fcbd9"},
	Green:             {"#2f7a2a", "#9bcf7f"},
	Yellow:            {"#8f6400", "#e8c574"},
	Orange:            {"#b1500f", "#f0a070"},
	Red:               {"#c42b3c", "#f27c8a"},
	Magenta:           {"#8440bd", "#c5a0f5"},
	Area:              {"#8fb3ec", "#4f74b5"},
	Selected:          {"#cfe0fc", "#2d4273"},
	SelectedUnfocused: {"#e6e9ef", "#2c3040"},
	Matched:           {"#fbe9a9", "#5a4a1a"},
	Banner:            {"#e4f2e1", "#1f2f24"},
}

// maxCachedSpans bounds the caches of a theme, since a game may change its text and colours on
// every frame.
const maxCachedSpans = 4096

// Theme maps each [Style] to a Lip Gloss style that suits the terminal's background and colour
// support. Its zero value suits a dark terminal with full colour.
type Theme struct {
	light   bool
	profile colorprofile.Profile

	// styles caches the results of Style.
	styles map[Style]*lipgloss.Style
	// rendered caches the output of Lip Gloss for each span. Most spans are the same from one frame
	// to the next, and rendering them all again would double the cost of a frame.
	rendered map[span]string
}

// Update adapts the theme to a message that reports the terminal's background or colour profile.
// It ignores all other messages.
func (t *Theme) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BackgroundColorMsg:
		t.light = !msg.IsDark()
		t.resetCaches()
	case tea.ColorProfileMsg:
		t.profile = msg.Profile
		t.resetCaches()
	}
}

func (t *Theme) resetCaches() {
	t.styles = map[Style]*lipgloss.Style{}
	t.rendered = map[span]string{}
}

// Render returns a line as text with escape sequences, ready for the terminal.
func (t *Theme) Render(line Line) string {
	var out strings.Builder
	for _, s := range line {
		t.write(&out, s.style, []byte(s.text))
	}
	return out.String()
}

// write appends text in a style to out. The text is in bytes so that a caller can reuse its buffer.
func (t *Theme) write(out *strings.Builder, style Style, text []byte) {
	if style == (Style{}) {
		out.Write(text)
		return
	}
	rendered, ok := t.rendered[span{string(text), style}]
	if !ok {
		rendered = t.renderAndCache(span{string(text), style})
	}
	out.WriteString(rendered)
}

func (t *Theme) renderAndCache(s span) string {
	if t.rendered == nil || len(t.rendered) >= maxCachedSpans {
		t.resetCaches()
	}
	if t.styles[s.style] == nil {
		t.styles[s.style] = new(t.Style(s.style))
	}
	rendered := t.styles[s.style].Render(s.text)
	t.rendered[s] = rendered
	return rendered
}

// Style returns the Lip Gloss style that shows s on this terminal.
func (t *Theme) Style(s Style) lipgloss.Style {
	style := lipgloss.NewStyle().Bold(s.Bold).Underline(s.Underline)
	if t.profile == colorprofile.Unknown || t.profile > colorprofile.ANSI {
		text, background := t.color(s.Fg), t.color(s.Bg)
		if s.Bg != Plain && text != (lipgloss.NoColor{}) {
			text = t.legibleOn(text, background)
		}
		return style.Foreground(text).Background(background)
	}

	// With 16 colours or none, text attributes replace the backgrounds and the greys.
	switch {
	case s.Bg == Selected:
		return style.Reverse(true)
	case s.Bg != Plain:
		style = style.Underline(true)
	}
	switch {
	case s.Fg == Muted || s.Fg == Faint:
		return style.Faint(true)
	case t.profile == colorprofile.ANSI:
		return style.Foreground(t.color(s.Fg))
	}
	return style
}

func (t *Theme) color(c Color) color.Color {
	if c == Plain {
		return lipgloss.NoColor{}
	}
	if c&rgbFlag == 0 {
		choose := lipgloss.LightDark(!t.light)
		return choose(lipgloss.Color(palette[c].light), lipgloss.Color(palette[c].dark))
	}
	r, g, b := c.rgb()
	if t.isInvisible(r, g, b) {
		return lipgloss.NoColor{}
	}
	return color.RGBA{R: r, G: g, B: b, A: 0xff}
}

// isInvisible reports whether a colour is too close to the background to read, as white is on a
// light terminal.
func (t *Theme) isInvisible(r, g, b uint8) bool {
	luma := (299*int(r) + 587*int(g) + 114*int(b)) / 1000
	if t.light {
		return luma > 230
	}
	return luma < 25
}
