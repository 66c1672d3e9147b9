package ui

// Color is either a role, which a [Theme] maps to a colour, or a fixed colour made by [RGB].
type Color uint32

// The colour roles.
const (
	Plain Color = iota // the terminal's default colour
	Muted              // secondary text
	Faint              // borders and placeholders
	Blue
	Cyan
	Green
	Yellow
	Orange
	Red
	Magenta
	Area // large filled blocks

	Selected          // the background of the selection in the focused pane
	SelectedUnfocused // the background of the selection in any other pane
	Matched           // the background of a search match
	Banner            // the background of a line that stands apart from the panes

	Accent = Blue
)

// rgbFlag marks a Color whose low 24 bits are red, green and blue.
const rgbFlag Color = 1 << 24

// RGB returns a fixed colour. A theme replaces it only if it would be invisible on the background.
func RGB(r, g, b uint8) Color { return rgbFlag | Color(r)<<16 | Color(g)<<8 | Color(b) }

// rgb returns the channels of a colour made by [RGB].
func (c Color) rgb() (r, g, b uint8) { return uint8(c >> 16), uint8(c >> 8), uint8(c) }

// Style says how text looks, independently of the terminal. It is small and comparable because
// every cell of a canvas holds one.
type Style struct {
	Fg        Color
	Bg        Color
	Bold      bool
	Underline bool
}
