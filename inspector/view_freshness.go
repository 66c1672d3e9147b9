package inspector

import (
	"fmt"
	"time"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// maxFreshAge is the age above which a pane shows how old it is.
const maxFreshAge = 500 * time.Millisecond

// paneFooter returns the bottom edge of a pane of the given width: its freshness, and then its own footer.
func paneFooter(freshness link.Freshness, paused bool, own ui.Line, width int) ui.Line {
	const gap, cornersAndPadding = 2, 4
	age := ageLabel(freshness, paused)
	if freshness.MixedTicks == 0 {
		return ui.Spaced(gap, age, own)
	}
	full := ui.Spaced(gap, ui.Yellow.Text(fmt.Sprintf("mixes %d ticks", freshness.MixedTicks)), age, own)
	if full.Width() <= width-cornersAndPadding {
		return full
	}
	return ui.Spaced(gap, ui.Yellow.Text("mixed"), age, own)
}

// ageLabel says how old a pane's data is. It is nil if the data is fresh.
func ageLabel(freshness link.Freshness, paused bool) ui.Line {
	seconds := freshness.Age.Seconds()
	switch {
	case freshness.Age > maxFreshAge && paused && !freshness.Pending:
		// The data is most likely still right, but a paused game can write outside its systems.
		return ui.Muted.Text(fmt.Sprintf("checked %.1f s ago", seconds))
	case freshness.Age > maxFreshAge:
		return ui.Yellow.Text(fmt.Sprintf("%.1f s old", seconds))
	case freshness.OtherTick != 0 && freshness.MixedTicks == 0:
		return ui.Muted.Text(fmt.Sprintf("at tick %d", freshness.OtherTick))
	}
	return nil
}
