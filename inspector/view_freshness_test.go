package inspector

import (
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/tui/link"
)

func TestAPaneFooterSaysHowFreshThePaneIs(t *testing.T) {
	for _, test := range []struct {
		freshness link.Freshness
		paused    bool
		want      string
	}{
		{link.Freshness{Age: maxFreshAge}, false, ""},
		{link.Freshness{Age: time.Second}, false, "1.0 s old"},
		{link.Freshness{MixedTicks: 3}, false, "mixes 3 ticks"},
		{link.Freshness{MixedTicks: 3, Age: time.Second}, false, "mixes 3 ticks  1.0 s old"},
		{link.Freshness{MixedTicks: 30, Age: time.Second}, false, "mixed  1.0 s old"},
		{link.Freshness{OtherTick: 7}, false, "at tick 7"},
		{link.Freshness{Age: time.Second}, true, "checked 1.0 s ago"},
		{link.Freshness{Age: time.Second, Pending: true}, true, "1.0 s old"},
	} {
		if got := paneFooter(test.freshness, test.paused, nil, 28).String(); got != test.want {
			t.Errorf("%+v (paused: %v) gave %q, want %q", test.freshness, test.paused, got, test.want)
		}
	}
}
