package repl_test

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestGoingBackKeepsWhatIsSharedOrHidden(t *testing.T) {
	type team struct{ Score int }
	type member struct {
		N     int
		Team  *team
		Mesh  *team `ecs:",shared"`
		Cache int   `ecs:"-"`
	}
	w, ours, mesh := world.New(), &team{}, &team{}
	members := world.Register[member](w)
	w.AddSystem(world.System{Name: "count", Writes: world.Uses(members), Run: func(tx *world.Tx) error {
		m := members.Edit(tx, 1)
		m.N, m.Mesh = m.N+1, &team{}
		return nil
	}})
	update := func(fn func(tx *world.Tx)) {
		if err := w.Update(func(tx *world.Tx) error { fn(tx); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	update(func(tx *world.Tx) { tx.Spawn(members.Of(member{Team: ours, Mesh: mesh})) })
	conn := transcript.Open(t, w, repl.Options{})
	defer conn.Close()
	run := func(text string) {
		if _, err := conn.Exec(t.Context(), repl.Request{Text: text}); err != nil {
			t.Fatal(err)
		}
	}
	run("step; back; set @1.member.n = 5")
	update(func(tx *world.Tx) { members.Edit(tx, 1).Cache = 7 })
	run("undo")
	update(func(tx *world.Tx) {
		if got, _ := members.Get(tx, 1); got != (member{0, ours, mesh, 7}) {
			t.Errorf("got %+v, want the same pointers and the game's cache", got)
		}
	})
}

func TestSteppingCatchesAWriteThroughARead(t *testing.T) {
	type bag struct{ Items []string }
	w := world.New()
	bags := world.Register[bag](w)
	w.AddSystem(world.System{Name: "sly", Reads: world.Uses(bags), Run: func(tx *world.Tx) error {
		b, _ := bags.Get(tx, 1)
		b.Items[0] = "sword"
		return nil
	}})
	conn := transcript.Open(t, w, repl.Options{})
	defer conn.Close()
	transcript.Check(t, conn, `> spawn bag{items: ["key"]}
spawned 1 entity: @1
> step
error: 1:1: system sly: it writes inside bag, which it declared only as read
  step
  ^^^^
> @1.bag.items
["key"]
`)
}
