package roguelike

import (
	"cmp"
	"fmt"

	"github.com/ecsctl/ecsctl/world"
)

const keptMessages = 4

func (g *Game) say(tx *world.Tx, format string, args ...any) {
	m := g.messages.Edit(tx)
	m.Lines = append(m.Lines, fmt.Sprintf(format, args...))
	m.Lines = m.Lines[max(len(m.Lines)-keptMessages, 0):]
}

func label(tx *world.Tx, e world.Entity) string { return cmp.Or(tx.Name(e), "something") }
