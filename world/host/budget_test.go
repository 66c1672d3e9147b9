package host_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

// runSlowGame runs a game with the default budget, in which each read of a component takes
// readTime of the test's fake time. It returns two clients.
func runSlowGame(t *testing.T, readTime time.Duration) (first, second *fixture) {
	g := newGame()
	g.Host = host.New(spy{g.ecs(), func(method string) {
		if method == "Get" {
			time.Sleep(readTime)
		}
	}})
	repl.EnableScripts(g.World(), repl.ScriptOptions{Budget: time.Second})
	runAt60Hz(t, func(context.Context) { g.frame() })
	first = &fixture{game: g, t: t}
	first.conn = first.connect()
	second = &fixture{game: g, t: t}
	second.conn = second.connect()
	return first, second
}

// ticksInASecond waits for a second of fake time, and returns how many ticks the game made.
func ticksInASecond(t *testing.T, conn repl.Conn) int64 {
	before, err := conn.Status(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Second)
	after, err := conn.Status(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return after.Tick - before.Tick
}

func TestCheapSystemsShareOneAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := runSlowGame(t, time.Millisecond)
		var script strings.Builder
		for i := range 20 {
			fmt.Fprintf(&script, "system s%d { set @2.position.y += 1 }\n", i)
		}
		first.do("atomic {\n%s}", script.String())
		time.Sleep(30 * time.Second)

		for _, client := range []*fixture{first, second} {
			if got := client.do("print 1"); !strings.Contains(got, "it is suspended") {
				t.Errorf("a client was told:\n%s", got)
			}
			if got := client.do("print 1"); strings.Contains(got, "suspended") {
				t.Errorf("a client was told again:\n%s", got)
			}
		}
		// The systems that remain take 50 ms of each tick at most, where all of them took 140.
		if ticks := ticksInASecond(t, first.conn); ticks < 15 {
			t.Errorf("the game makes %d ticks a second", ticks)
		}
		before := first.do("@2.position.y")
		time.Sleep(time.Second)
		if first.do("@2.position.y") == before {
			t.Error("every system was suspended")
		}
	})
}

func TestSlowObserversAreSuspended(t *testing.T) {
	for command, title := range map[string]string{
		"break when position.x < -1e9": "breakpoint 1 (when position.x < -1e9)",
		"watch sum(position.x)":        "watch 1 (sum(position.x))",
		"record position":              "record position",
	} {
		synctest.Test(t, func(t *testing.T) {
			first, second := runSlowGame(t, 15*time.Millisecond)
			first.do("%s", command)
			time.Sleep(10 * time.Second)

			if got := second.do("print 1"); !strings.Contains(got, title+": it is suspended") {
				t.Errorf("after %s, the other client was told:\n%s", command, got)
			}
			if ticks := ticksInASecond(t, first.conn); ticks < 40 {
				t.Errorf("after %s, the game makes %d ticks a second", command, ticks)
			}
		})
	}
}

func TestACommitThatCannotFinishInTimeIsTakenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame()
		slow := false
		g.Host = host.New(spy{g.ecs(), func(method string) {
			if slow && method == "Set" {
				time.Sleep(100 * time.Microsecond)
			}
		}})
		g.World().Pause()
		runAt60Hz(t, func(context.Context) { g.frame() })
		owner := &fixture{game: g, t: t}
		owner.conn = owner.connect()
		owner.do("spawn 20000 position")
		guest, err := repl.Open(t.Context(), g.World(), repl.Options{Budget: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		defer guest.Close()

		slow = true
		start := time.Now()
		_, err = guest.Exec(t.Context(), repl.Request{Text: "set position.y = 12345"})
		if err == nil || !strings.Contains(err.Error(), "took longer than the 1s") || time.Since(start) > time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
		owner.do("assert count(position.y == 12345) == 0")
	})
}
