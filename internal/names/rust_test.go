package names

import "testing"

func TestRustName(t *testing.T) {
	for path, want := range map[string]string{
		"game::Health": "Health",
		"bevy_time::time::Time<bevy_time::virt::Virtual>": "Time_Virtual",
		"bevy_time::time::Time<()>":                       "Time",
		"a::Pair<(b::X, [c::d::Y; 2])>":                   "Pair_X_Y_2",
		"()":                                              "component",
	} {
		if got := RustName(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}
