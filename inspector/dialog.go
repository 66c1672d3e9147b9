package inspector

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// dialog is a modal box that is drawn over the panes and receives all input. A dialog keeps its own
// copy of the data that it shows, so a refresh of the world does not change it.
type dialog interface {
	// size returns the size that the dialog wants, including its border. A small screen gives less.
	size() image.Point
	draw(ui.Canvas)
	keys() []ui.Binding
	// input handles a paste, or a key press that matches none of the dialog's bindings.
	input(tea.Msg)
}

const (
	// borderSize is the number of columns, and also of rows, that a border takes.
	borderSize = 2
	// dialogMargins is the number of columns that a dialog's border and padding take.
	dialogMargins = borderSize + 2

	dialogWidth     = 64
	dialogTextWidth = dialogWidth - dialogMargins
)

// cancelKey returns the binding that dismisses a dialog.
func cancelKey(cancel func()) ui.Binding {
	return ui.Bind("esc ctrl+c", "cancel", cancel).Hinted("cancel")
}

// box draws the border of a dialog, and returns the padded area inside it.
func box(c ui.Canvas, title string, footer ui.Line) ui.Canvas {
	inside := c.Frame(ui.Accent, ui.Accent.Bold(title), footer)
	return inside.Sub(ui.Rect(1, 0, inside.W-2, inside.H))
}
