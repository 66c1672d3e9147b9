package save_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// version2 uses what format version 2 added. It must always open, so never edit it.
//
//go:embed testdata/version2.json
var version2 string

func TestVersion2(t *testing.T) {
	w := loaded(t, world.New(), version2)
	if got := saved(t, w); got != version2 {
		t.Errorf("saving changed the file:\n%s", got)
	}

	conn := transcript.Open(t, w, repl.Options{})
	defer conn.Close()
	_, err := conn.Exec(t.Context(), repl.Request{Text: `
		spawn like hawk; call hurt(spawned)
		assert spawned.health == {hp: 1, max: 9} && weak(spawned)
		prefab bird health{hp: 4}
		assert @red.health.hp == 4
		drop prefab hawk; drop prefab bird; drop proc hurt; drop fn weak`})
	must(t, err)
	if got := saved(t, w); !strings.Contains(got, `"version":1,`) {
		t.Errorf("a world with no definitions is not version 1:\n%s", got)
	}
}
