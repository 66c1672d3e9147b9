package sqldb

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/pgtest"
	"github.com/ecsctl/ecsctl/world"
)

// Each DB has a connection and a cache of its own, as another process would.

func TestWritersLoseNoUpdate(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		first := attach(t, create(t, target).World())
		first.do("define resource score { edits: int, runs: int }; define mark { n: int }; system run { set score.runs += 1 }")
		var writers sync.WaitGroup
		for _, script := range []string{
			"repeat 40 { set score.edits += 1; spawn mark }\ntick 20",
			"tick 20\nrepeat 40 { spawn mark; set score.edits += 1 }",
			"repeat 10 { define mark { n: int, extra: int }; set mark.n += 0; count mark.n == 0; define mark { n: int } force }",
		} {
			c := attach(t, create(t, target).World())
			writers.Go(func() {
				if _, err := c.try(script); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		first.want("print [score.edits, score.runs, tick, count(mark)]", "[80, 40, 40, 80]")
	})
}

func TestAnothersCommitIsSeenAndClearsHistory(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		a, b := attach(t, create(t, target).World()), attach(t, create(t, target).World())
		a.do("define health { hp: int }; spawn @orc health; system heal { set health.hp += 1 }; tick 3; back")
		b.want("print [@orc.health.hp, tick]", "[2, 2]")
		a.do("back") // The other client's read did not clear the history.

		before, err := a.Status(t.Context())
		must(t, err)
		b.do("name @orc grunt; define mana: int; disable heal")
		after, err := a.Status(t.Context())
		must(t, err)
		if after.Version == before.Version {
			t.Error("a screen would not be drawn again")
		}
		a.refused("back", "history holds only 0 system runs")
		a.refused("show @orc", "orc")
		a.do("add mana(5) to @grunt; tick")
		b.want("print [@grunt.health.hp, @grunt.mana]", "[1, 5]")

		must(t, Import(t.Context(), target, strings.NewReader(samples(t)["generations.json"]), true))
		a.want("print @hero.link.to", "@12v2 (dead)")
		a.refused("count health", "health")
	})
}

func TestIDsThatTheWorldNeverHad(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target, file := fresh(t), samples(t)["generations.json"]
		must(t, Import(t.Context(), target, strings.NewReader(file), false))
		memory := loaded(t, world.New(), file)
		a, b, want := attach(t, create(t, target).World()), attach(t, create(t, target).World()), attach(t, memory)
		for i, command := range []string{"spawn link{all: [@5v1]}", "spawn link{all: [@6v1, @7v7]}", "spawn link{all: [@5v1]}", "count @5v1 in link.all", "count link.to == @5v1"} {
			[]client{a, b}[i%2].want(command, want.do(command))
		}
		wantEqual(t, "the stored world", stored(t, target), fileOf(t, memory))
	})
}

type bag struct{ Items []int }

func TestAGameAndAClient(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		w := create(t, target).World()
		bags := world.Register[bag](w)
		var e world.Entity
		must(t, w.Update(func(tx *world.Tx) error { e = tx.Spawn(bags.Of(bag{[]int{1}})); return nil }))
		w.AddSystem(world.System{Name: "fill", Writes: world.Uses(bags), Run: func(tx *world.Tx) error {
			held, _ := bags.Get(tx, e)
			held.Items[0]++ // The copy shares its slice with the stored value.
			return nil
		}})
		c := attach(t, create(t, target).World())
		c.do("set @1.bag.items[0] = 10")
		must(t, w.Tick(time.Second))
		c.want("print @1.bag.items", "[11]")

		c.do("define bag { items: [int], size: int }")
		wantError(t, w.Tick(time.Second), "another process has changed the definition of bag")
		c.do("undo")
		must(t, w.Tick(time.Second))
		c.want("print @1.bag.items", "[12]")
	})
}

func TestAWriterCanGiveUpWaiting(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		busy, waiting := create(t, target), create(t, target)
		c := attach(t, waiting.World())
		must(t, busy.World().Update(func(tx *world.Tx) error {
			tx.Spawn()
			c.want("count", "0") // A reader does not wait for the writer.
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			defer cancel()
			if err := waiting.store.Begin(ctx); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v", err)
			}
			return nil
		}))
		c.do("spawn")
		c.want("count", "2")
	})
}

func TestAWriterThatWaitsTooLongIsToldWhy(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		busy, waiting := create(t, target), create(t, target)
		if dialectOf(target) == postgres {
			waiting = create(t, target+"&lock_timeout=1")
		} else {
			_, err := waiting.store.active.ExecContext(t.Context(), "PRAGMA busy_timeout = 1")
			must(t, err)
		}
		must(t, busy.World().Update(func(*world.Tx) error {
			wantError(t, waiting.store.Begin(t.Context()), lockTimeoutMessage)
			return nil
		}))
	})
}

func TestADroppedConnection(t *testing.T) {
	target := pgtest.Target(t)
	address, err := url.Parse(target)
	must(t, err)
	drop := func() {
		pgtest.Exec(t, "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name = $1", address.Query().Get("application_name"))
	}
	w := create(t, target).World()
	bags, dropping := world.Register[bag](w), true
	w.AddSystem(world.System{Name: "spawn", Writes: world.Uses(bags), Run: func(tx *world.Tx) error {
		tx.SetName(tx.Spawn(bags), "new")
		if dropping {
			drop()
		}
		return nil
	}})
	before := fileOf(t, w)

	err = w.Tick(time.Second)
	wantError(t, err, "the connection was lost, and nothing was changed")
	if password, _ := address.User.Password(); password != "" && strings.Contains(err.Error(), ":"+password+"@") {
		t.Errorf("the error has the password")
	}
	wantEqual(t, "in memory", fileOf(t, w), before)
	wantEqual(t, "in the database", stored(t, target), before)

	drop() // A connection that is lost while idle is replaced silently.
	dropping = false
	must(t, w.Tick(time.Second))
	attach(t, create(t, target).World()).want("print [@new, tick, count()]", "[@new, 1, 1]")
}
