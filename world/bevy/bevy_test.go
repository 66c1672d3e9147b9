package bevy_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/bevy"
)

// These tests run on recordings unless the real game is available.

func TestTranscripts(t *testing.T) {
	transcript.Files(t, "testdata/*.txt", func(t *testing.T) repl.Conn {
		mode := "still"
		if strings.HasSuffix(t.Name(), "/stepping") {
			mode = "stepping"
		}
		return attach(t, play(t, mode).Address)
	})
}

func TestPage(t *testing.T) {
	transcript.Pages(t, "../../docs/bevy.md", func(t *testing.T) repl.Conn { return attach(t, play(t, "still").Address) })
}

func TestRequests(t *testing.T) {
	tape := play(t, "still")
	c := attach(t, tape.Address)
	for _, test := range []struct {
		command, output string
		values          []string // a substring of each request that fetches values
	}{
		{"count Enemy && Health.hp < 2", "1", []string{`"option":["game::Enemy","game::Health"]},"filter":{"with":["game::Enemy","game::Health"]`}},
		{"print sum(Transform.translation.y)", "2", []string{`"option":["bevy_transform::components::transform::Transform"]},"filter":{"with":["bevy_transform`}},
		{"print @49v0.Health.hp", "30", []string{`"components":["game::Health"],"entity":4294967246`}},
		{"count", "7", nil},
	} {
		tape.Requests()
		if out := c.do(test.command); out != test.output {
			t.Errorf("%s gave %s, want %s", test.command, out, test.output)
		}
		got := slices.DeleteFunc(tape.Requests(), func(r string) bool {
			return (!strings.Contains(r, `"option"`) && !strings.Contains(r, "get_components")) || strings.Contains(r, `Disabled"],"without"`)
		})
		if !slices.EqualFunc(got, test.values, strings.Contains) {
			t.Errorf("%s asked for %q, want %q", test.command, got, test.values)
		}
	}

	tape.Requests()
	c.do("components; show @hero")
	if len(tape.Requests()) > 150 {
		t.Error("the game was asked about each of the hundreds of types in its registry")
	}

	for _, refused := range []string{`set @hero.Health.max = -1`, `set @hero.Bag.mark = "no"`, `atomic { set @orc.Health.hp = 1; add ChildOf(@gem) to @hero }`} {
		if _, err := c.try(refused); err == nil {
			t.Errorf("%s succeeded", refused)
		}
	}
	if i := slices.IndexFunc(tape.Requests(), func(r string) bool { return strings.Contains(r, "insert") }); i >= 0 {
		t.Error("an edit that is not valid reached the game")
	}

	tape.Rewrite(func(_, response []byte) []byte {
		return bytes.ReplaceAll(response, []byte(`"hp":30`), []byte(`"hp":"full"`))
	})
	c.do("print @49v0.Health.hp", "full") // A value that does not fit changes the type.
}

// An entity can die between the request that lists its components and the one that fetches them.
func TestDeathBetweenReads(t *testing.T) {
	tape := play(t, "still")
	c := attach(t, tape.Address)
	tape.Rewrite(func(request, response []byte) []byte {
		if bytes.Contains(request, []byte("get_components")) {
			return []byte(`{"error":{"code":-23401,"message":"Entity not found"}}`)
		}
		return response
	})
	if out := c.do("show @bat"); out != "@53v0 bat\n  Name  \"bat\"" {
		t.Errorf("show gave\n%s", out)
	}
	if _, err := c.try("spawn like @bat"); err == nil || !strings.Contains(err.Error(), "@bat died or lost Enemy while it was being copied") {
		t.Errorf("spawn like gave %v", err)
	}
	c.do("assert count() == 7")
}

func TestSave(t *testing.T) {
	c := attach(t, play(t, "still").Address)
	c.do("define mark { n: int }; add mark{n: 3} to @orc")
	file := c.saved()
	for _, command := range []string{"find", "show @49v0", "show @gem", "show @orc", `show @"Main Camera"`, "show @ghost", "print Rules"} {
		if live, saved := c.do(command), file.do(command); live != saved {
			t.Errorf("%s gives\n%s\nin the game, and\n%s\nin its file", command, live, saved)
		}
	}
}

func TestVersions(t *testing.T) {
	tape := play(t, "still")
	if found, err := bevy.Probe(t.Context(), tape.Address); err != nil || found != (bevy.Summary{Version: "0.20.1", Supported: true}) {
		t.Errorf("Probe = %v, %v", found, err)
	}
	for version, rewrite := range map[string]func(_, response []byte) []byte{
		"0.16.1": func(_, response []byte) []byte { return bytes.ReplaceAll(response, []byte("0.20.1"), []byte("0.16.1")) },
		"0.15":   func(_, _ []byte) []byte { return []byte(`{"error":{"code":-32601,"message":"Method not found"}}`) },
	} {
		tape.Rewrite(rewrite)
		if _, err := bevy.Dial(t.Context(), tape.Address); err == nil || !strings.HasSuffix(err.Error(), "runs Bevy "+version+", and ecsctl needs 0.17 or later") {
			t.Errorf("Bevy %s gave %v", version, err)
		}
		if found, err := bevy.Probe(t.Context(), tape.Address); err != nil || found != (bevy.Summary{Version: version}) {
			t.Errorf("Probe of %s = %v, %v", version, found, err)
		}
	}
}

// The recording is of the test game on Bevy 0.19.1. It has no schedule graphs, so the test hides that
// method, which 0.17 and 0.18 lack too.
func TestBevy019(t *testing.T) {
	tape := bevytest.Replay(t, filepath.Join(recordings, "bevy019.json.gz"))
	tape.Rewrite(func(_, response []byte) []byte {
		return bytes.ReplaceAll(response, []byte(`"schedule.graph"`), []byte(`"hidden"`))
	})
	c := attach(t, tape.Address)
	c.do("find", "hero", "Main Camera")
	c.do("show @orc", "Health", "Chase: @hero")
	c.do("print Rules", "waves: [3, 5]")
	c.fails("systems", "from version 0.19 on")
	c.fails("tick", "add_plugins(bevy_ecsctl::EcsctlPlugin)")
}

func TestNoGame(t *testing.T) {
	other := httptest.NewServer(http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	address := other.Listener.Addr().String()
	if _, err := bevy.Dial(t.Context(), address); err == nil || !strings.Contains(err.Error(), "does not speak the Bevy Remote Protocol") {
		t.Errorf("another server gave %v", err)
	}
	other.Close()
	if _, err := bevy.Dial(t.Context(), address); err == nil || !strings.Contains(err.Error(), "is the game running, with RemotePlugin") {
		t.Errorf("no server gave %v", err)
	}
}
