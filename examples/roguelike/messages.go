package roguelike

import (
	"cmp"
	"fmt"

	"github.com/ecsctl/ecsctl/world"
)

// maxMessages is the number of lines that the message log keeps.
const maxMessages = 4

// logMessage adds a line to the message log, and drops the oldest if the log is full.
func (g *Game) logMessage(tx *world.Tx, format string, args ...any) {
	m := g.messages.Edit(tx)
	m.Lines = append(m.Lines, fmt.Sprintf(format, args...))
	m.Lines = m.Lines[max(len(m.Lines)-maxMessages, 0):]
}

// displayName returns what to call e on the screen, even if e has no name.
func displayName(tx *world.Tx, e world.Entity) string {
	return cmp.Or(tx.Name(e), "something")
}
