package ui

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

// TerminalSize returns the size of the terminal, or 80 by 24 if the terminal reports no size.
func TerminalSize(size tea.WindowSizeMsg) image.Point {
	if size.Width <= 0 || size.Height <= 0 {
		return image.Pt(80, 24)
	}
	return image.Pt(size.Width, size.Height)
}
