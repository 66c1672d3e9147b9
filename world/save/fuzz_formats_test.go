package save_test

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/world"
)

// FuzzOptions checks that any save, read with any flags, is either refused or passes the check of a
// write-back with no edits.
func FuzzOptions(f *testing.F) {
	for _, l := range allLayouts()[:13] {
		f.Add(l.text, "-", l.options.ID, l.link)
	}
	f.Add(level, levelEntities, "iid", "px")
	f.Add(scenes, "", "name", "x")
	f.Fuzz(func(t *testing.T, text, pointer, id, ref string) {
		options := gamesave.Options{ID: id, Refs: []string{ref}}
		if pointer != "-" {
			options.Entities = []string{pointer}
		}
		w := (*core.World)(world.New())
		if _, err := savefile.LoadFile(w, create(t, text), options); err != nil || strings.Contains(text, "ecsctl-world") {
			return
		}
		if _, _, err := w.Origin().Render(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
	})
}
