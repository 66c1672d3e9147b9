package names

import "testing"

func TestNearest(t *testing.T) {
	all := []string{"health", "position", "ai", "cos", "game::Velocity"}
	for typed, want := range map[string]string{
		"helth": "health", "haelth": "health", "HEALTH": "health", "pos": "position", "velocty": "game::Velocity",
		"now": "", "min": "", "x": "", "mana": "", "": "",
	} {
		if got, _ := Nearest(typed, all); got != want {
			t.Errorf("Nearest(%q) is %q, want %q", typed, got, want)
		}
	}
}
