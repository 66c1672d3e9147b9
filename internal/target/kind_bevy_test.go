package target

import "testing"

func TestBevyAddress(t *testing.T) {
	t.Setenv(BevyVariable, "box:7")
	const refused = ""
	addresses := map[string]string{
		"bevy://":           "box:7",
		"bevy://:9":         "127.0.0.1:9",
		"bevy://deck":       "deck:15702",
		"bevy://deck:9/":    "deck:9",
		"bevy://[::1]":      "[::1]:15702",
		"bevy://[::1]:9":    "[::1]:9",
		"bevy://::1":        refused,
		"bevy://deck:0":     refused,
		"bevy://deck:65536": refused,
		"bevy://deck/path":  refused,
		"bevy://me@deck:9":  refused,
	}
	for name, want := range addresses {
		got, err := bevyAddress(name)
		if got != want || (err != nil) != (want == refused) {
			t.Errorf("%s is %q, %v; want %q", name, got, err, want)
		}
	}
}
