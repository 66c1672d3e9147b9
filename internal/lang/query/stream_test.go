package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// Saved worlds rely on the order in which commands draw random numbers. The expected values are
// those of the release that evaluated all of these commands entity by entity.
func TestRandomStreamIsStable(t *testing.T) {
	const script = `seed 7
define p { x: float, y: float, n: int, text: string }
define q { n: int }
spawn 3000 p{x: rand(), n: i + randInt(0, 9), y: -1, text: "a"}
set p.y += rand()
set p.x = rand() - rand(), p.n = randInt(1, 6) where p.y < -0.3
set p.n += p.x > 0 ? randInt(0, p.n) : 0
set p.x = p.n > 3 ? rand() : 0, p.y = rand()
add q{n: randInt(0, 99)} where p.x > 0.5
set p.text += "b" where rand() < 0.25
print string([sum(p.x * id(self)), sum(p.y * id(self)), sum(p.n * id(self)), sum(q.n * id(self)), sum(len(p.text) * id(self))])`
	const want = "[1638848.6064068903, 2250221.540568503, 4120632009, 80235527, 5602004]"

	conn := transcript.Open(t, world.New(), repl.Options{})
	t.Cleanup(func() { _ = conn.Close() })
	var results []repl.Result
	for line := range strings.Lines(script) {
		var err error
		if results, err = conn.Exec(t.Context(), repl.Request{Text: line}); err != nil {
			t.Fatal(line, err)
		}
	}
	if got := fmt.Sprint(results[0]); !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
