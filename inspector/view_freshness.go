package inspector

import (
	"fmt"
	"time"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// maxFreshAge is the age above which a pane shows how old it is.
const maxFreshAge = 500 * time.Millisecond

// freshnessLabel says whether a pane's data mixes ticks, and how old it is. It is nil if the data is
// fresh and of one tick.
func freshnessLabel(freshness link.Freshness, paused bool) ui.Line {
	var mixed, age ui.Line
	if freshness.MixedTicks > 0 {
		mixed = ui.Yellow.Text(fmt.Sprintf("mixes %d ticks", freshness.MixedTicks))
	}
	seconds := freshness.Age.Seconds()
	switch {
	case freshness.Age <= maxFreshAge:
	case paused && !freshness.Pending:
		// The data is most likely still right, but a paused game can write outside its systems.
		age = ui.Muted.Text(fmt.Sprintf("checked %.1f s ago", seconds))
	default:
		age = ui.Yellow.Text(fmt.Sprintf("%.1f s old", seconds))
	}
	return ui.Spaced(2, mixed, age)
}
