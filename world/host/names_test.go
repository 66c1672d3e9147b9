package host_test

import (
	"bytes"
	"log"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

// attachToMaps attaches to a game whose entities are the keys of names.
func attachToMaps(t *testing.T, names map[int]string, components ...host.Store[int]) *client {
	h := host.Maps[int]{
		Entities:   constantSeq(maps.Keys(names)),
		Alive:      func(e int) bool { return names[e] != "" },
		Name:       func(e int) string { return names[e] },
		Components: components,
	}.Host(host.Lock(new(sync.Mutex)))
	return &client{h, t, transcript.Open(t, h.World(), repl.Options{})}
}

func TestMapsNameTheirEntities(t *testing.T) {
	p := attachToMaps(t, map[int]string{1: "rat", 2: "orc"})
	p.exec(`assert @orc == @2 && name(@1) == "rat"`)
}

func TestAComponentWithNoNameOfItsOwnIsLogged(t *testing.T) {
	var logged bytes.Buffer
	original := log.Writer()
	t.Cleanup(func() { log.SetOutput(original) })
	log.SetOutput(&logged)

	var (
		flags  map[int]bool
		tags   map[int]struct{}
		health map[int]*vitals
	)
	p := attachToMaps(t, map[int]string{1: "rat"},
		host.Map("", &flags), host.Map("", &tags), host.Map("poisoned", &flags), host.Map("", &health))
	p.exec("assert count() == 1")

	got := logged.String()
	for _, want := range []string{"type bool has no name, so it is called bool", "so it is called component"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in the log:\n%s", want, got)
		}
	}
	if strings.Count(got, "has no name") != 2 {
		t.Errorf("want two warnings in the log:\n%s", got)
	}
}
