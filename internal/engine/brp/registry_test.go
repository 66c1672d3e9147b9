package brp

import "testing"

func TestShortName(t *testing.T) {
	for path, want := range map[string]string{
		"game::Health":                  "Health",
		virtualTimePath:                 "Time_Virtual",
		"bevy_time::time::Time<()>":     "Time",
		"a::Pair<(b::X, [c::d::Y; 2])>": "Pair_X_Y_2",
		"()":                            "component",
	} {
		if got := shortName(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}
