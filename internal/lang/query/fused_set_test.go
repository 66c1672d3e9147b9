package query_test

import (
	"context"
	"testing"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/simd"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// denseWorld has two full pages, so that a set of all its entities takes the fused path.
const denseWorld = `seed 1
define p { x: float, y: float }
define team { n: int }
spawn 2047 p{x: i, y: 0} team{n: i % 50}`

// A session runs commands on a dense world of its own.
type session struct {
	t    *testing.T
	ctx  context.Context
	conn repl.Conn
}

func newSession(ctx context.Context, t *testing.T) session {
	s := session{t, ctx, transcript.Open(t, world.New(world.KeepHistory()), repl.Options{})}
	t.Cleanup(func() { _ = s.conn.Close() })
	s.run(denseWorld)
	return s
}

// run returns the last result of some commands, as text.
func (s session) run(commands string) string {
	s.t.Helper()
	results, err := s.conn.Exec(s.ctx, repl.Request{Text: commands})
	if err != nil {
		s.t.Fatal(commands, err)
	}
	if len(results) == 0 {
		return ""
	}
	return format(results[len(results)-1])
}

// withAndWithoutSIMD runs a test with the vector code, if the processor has it, and then without.
func withAndWithoutSIMD(t *testing.T, test func(*testing.T)) {
	supported := simd.Enabled
	defer func() { simd.Enabled = supported }()
	if supported {
		t.Run("simd", test)
	}
	simd.Enabled = false
	t.Run("scalar", test)
}

func TestIndexesSeeAFusedSet(t *testing.T) {
	const (
		byHash = "print sum(count(team.n == outer.team.n) * (team && id(self) < 60 ? 1 : 0))"
		byGrid = "print sum(id(self) < 60 ? count(distance(p, outer.p) < 5) : 0)"
	)
	cases := map[string]string{
		"hash table": byHash + "; set team.n = team.n % 2; " + byHash,
		"grid":       byGrid + "; set p.x *= 0.5; " + byGrid,
		"increment":  byGrid + "; set p.y += team.n * 9.0; " + byGrid,
	}
	onVM := context.WithValue(t.Context(), query.VMOnly{}, true)
	for name, commands := range cases {
		t.Run(name, func(t *testing.T) {
			want := newSession(onVM, t).run(commands)
			withAndWithoutSIMD(t, func(t *testing.T) {
				if got := newSession(t.Context(), t).run(commands); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			})
		})
	}
}

func TestAFailureRevertsThePagesAlreadyWritten(t *testing.T) {
	commands := []string{
		"set p.x += p.y * 2.0, p.y = rand(), team.n = 7 % (id(self) - 2000)",
		"set p.x = 1, team.n += id(self) < 2000 ? 1 : 9223372036854775807",
		"spawn 3000 p{x: rand(), y: 1} team{n: 7 % (i - 2500)}",
	}
	withAndWithoutSIMD(t, func(t *testing.T) {
		s := newSession(t.Context(), t)
		before := saved(t, s.conn)
		for _, command := range commands {
			if _, err := s.conn.Exec(t.Context(), repl.Request{Text: command}); err == nil {
				t.Fatalf("this did not fail: %s", command)
			}
			if saved(t, s.conn) != before {
				t.Fatalf("the world is not as it was after this failed: %s", command)
			}
		}
	})
}
