package repl_test

import (
	"context"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

// batchClient is a connection that fails the test on any unexpected error.
type batchClient struct {
	*testing.T
	conn repl.Conn
}

func openBatchClient(t *testing.T, w *world.World, script string) batchClient {
	t.Helper()
	conn, err := repl.Open(t.Context(), w, repl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	c := batchClient{t, conn}
	c.exec(script)
	return c
}

func (c batchClient) exec(text string) []repl.Result {
	c.Helper()
	results, err := c.conn.Exec(c.Context(), repl.Request{Text: text})
	if err != nil {
		c.Fatalf("%s: %v", text, err)
	}
	return results
}

func (c batchClient) batch(reads ...repl.Read) repl.Batch {
	c.Helper()
	batch, err := c.conn.(repl.Batcher).Batch(c.Context(), reads)
	if err != nil {
		c.Fatal(err)
	}
	return batch
}

// scan runs a command on a copy that is as new as the world.
func (c batchClient) scan(text string) repl.Reply {
	c.Helper()
	return c.batch(repl.Read{Text: text, Mirror: true, MinVersion: 1 << 62, Urgent: true}).Replies[0]
}

// agrees checks that each command runs on the mirror, and gives what it gives on the world.
func (c batchClient) agrees(commands ...string) {
	c.Helper()
	for _, text := range commands {
		reply, want := c.scan(text), c.exec(text)
		if reply.Err != nil || !reply.Mirrored || !reflect.DeepEqual(reply.Results, want) {
			c.Errorf("%s gave %v, %v (mirrored: %v); want %v", text, reply.Results, reply.Err, reply.Mirrored, want)
		}
	}
}

func valueOf(reply repl.Reply) any {
	if reply.Err != nil {
		return reply.Err
	}
	return reply.Results[0].(repl.Value).Value
}

const batchScript = `
define health { hp: int, max: int }
define label: string
define bag { items: [string], owner: entity }
define enemy
define resource level: int = 4
spawn @boss health{hp: 7, max: 9}, label("big")
spawn 3000 health{hp: i % 10, max: i}, bag{items: ["a", string(i % 3)], owner: @boss}
add enemy where health.hp == 3
let low = 2`

func TestTheMirrorAgreesWithTheWorld(t *testing.T) {
	c := openBatchClient(t, world.New(), batchScript)
	queries := []string{
		"count",
		"count health.hp < low",
		"count health.max > 2000 && enemy",
		"count has(bag)",
		`count "1" in bag.items`,
		"count bag.owner.health.hp == 7",
		"count bag.owner == @boss",
		`count name(self) == "boss" || label == "big"`,
		`count string(self) == "@boss"`,
		"count health.hp > level + tick",
		"select health, id(self) order by health.max desc limit 3",
		"select health.hp, count(), max(health.max) group by 1",
		"if true { let all = find where enemy order by health.max desc; print findIndex(all, id(#) == 5) }",
	}
	c.agrees(queries...)
	for _, edit := range []string{
		"despawn where health.max % 7 == 0; remove bag where health.hp == 1",
		"tick 2; set level = 1; let low = 4.5",
		"spawn 5 health{hp: 1, max: 5000}; tick",
		"rewind 2",
		"define health { hp: float, max: int }",
	} {
		c.exec(edit)
		c.agrees(queries...)
	}
}

func TestReadsThatAMirrorCannotAnswerRunOnTheWorld(t *testing.T) {
	c := openBatchClient(t, world.New(), batchScript)
	for _, text := range []string{
		"count len(components(self)) == 3",
		`count self["health"] != nil && map([self, 1], #)[0]["la" + "bel"] == "big"`,
		"count self == spawned",
		"if true { systems }",
	} {
		if reply := c.scan(text); reply.Mirrored || !reflect.DeepEqual(reply.Results, c.exec(text)) {
			t.Errorf("%s gave %v, %v (mirrored: %v)", text, reply.Results, reply.Err, reply.Mirrored)
		}
	}
}

func TestABatchOnlyReads(t *testing.T) {
	c := openBatchClient(t, world.New(), batchScript)
	refused := []string{"set @boss.health.hp = 0", "tick", "wait 1 ticks", "if true { despawn @boss }", "save"}
	var reads []repl.Read
	for _, text := range append(refused, "count nonsense", "print @boss.health.hp") {
		reads = append(reads, repl.Read{Text: text, Mirror: true})
	}
	replies := c.batch(reads...).Replies
	for i, reply := range replies[:len(replies)-1] {
		if reply.Err == nil {
			t.Errorf("%s did not fail", reads[i].Text)
		}
	}
	if hp := valueOf(replies[len(replies)-1]); hp != int64(7) {
		t.Errorf("hp is %v", hp)
	}
}

func TestALargeMirrorIsReusedUntilANewerOneIsAskedFor(t *testing.T) {
	c := openBatchClient(t, world.New(), "define h { a: int, b: int }\nspawn 12000 h{a: 1, b: 1}")
	first := c.scan("count h.a == 1")
	c.exec("set h.a = 2, h.b = 2")

	stale := c.batch(repl.Read{Text: "count h.a < 2", Mirror: true}).Replies[0]
	if valueOf(stale) != int64(12000) || stale.Version != first.Version || stale.Age <= 0 {
		t.Errorf("the old copy gave %v at version %d, with the age %s", valueOf(stale), stale.Version, stale.Age)
	}
	if live := c.batch(repl.Read{Text: "count h.a < 2"}).Replies[0]; valueOf(live) != int64(0) {
		t.Errorf("a read of the world gave %v", valueOf(live))
	}
	if other := c.batch(repl.Read{Text: "count h.b == 2", Mirror: true}).Replies[0]; valueOf(other) != int64(12000) {
		t.Errorf("a field that had not been copied gave %v", valueOf(other))
	}

	c.exec("set h.a = 3")
	newer := c.batch(repl.Read{Text: "count h.a == 3", Mirror: true, MinVersion: c.batch().Status.Version})
	if valueOf(newer.Replies[0]) != int64(12000) {
		t.Errorf("a newer copy gave %v", valueOf(newer.Replies[0]))
	}
}

type (
	moverStats struct {
		Age   int
		Trail []int
	}
	moverLeader struct{ Of *mover }
	mover       struct {
		ID     int
		Name   string
		Stats  *moverStats
		Leader moverLeader
	}
)

// runMovers runs a host in which every entity's age is the number of frames so far.
func runMovers(t *testing.T, count int) *world.World {
	all := make([]*mover, count)
	for i := range all {
		all[i] = &mover{ID: i + 1, Stats: &moverStats{Trail: []int{i % 2, 0}}}
		all[i].Leader.Of = all[0]
	}
	all[0].Name = "first"
	h := host.Structs[mover, int]{
		Entities: func() []*mover { return all },
		ID:       func(m *mover) int { return m.ID },
		Name:     func(m *mover) string { return m.Name },
	}.Host()

	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			h.Frame(time.Millisecond)
			h.System("age", func() {
				for _, m := range all {
					m.Stats.Age++
					m.Stats.Trail[1]++
				}
			})
			time.Sleep(time.Millisecond)
		}
	})
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	return h.World()
}

func TestABatchShowsOneTickOfARunningHost(t *testing.T) {
	c := openBatchClient(t, runMovers(t, 1500), "count")
	for range 20 {
		batch := c.batch(
			repl.Read{Text: "print @first.stats.age"},
			repl.Read{Text: "print min(stats.age)", Mirror: true},
			repl.Read{Text: "print max(stats.trail[1])", Mirror: true},
			repl.Read{Text: "print entity(1400).stats.age"},
		)
		for _, reply := range batch.Replies {
			if valueOf(reply) != batch.Status.Tick {
				t.Fatalf("got %v in tick %d", valueOf(reply), batch.Status.Tick)
			}
		}
	}
}

func TestALargeRunningHostIsMirrored(t *testing.T) {
	c := openBatchClient(t, runMovers(t, 10_000), "count")
	var clients sync.WaitGroup
	for text, want := range map[string]int64{
		"count stats.trail[0] == 1":     5000,
		"count stats.age >= 0":          10_000,
		"count leader.of == @first":     10_000,
		`count name(self) contains "i"`: 1,
	} {
		clients.Go(func() {
			read := repl.Read{Text: text, Mirror: true, Urgent: true}
			batch, err := c.conn.(repl.Batcher).Batch(t.Context(), []repl.Read{read})
			if err != nil || !batch.Replies[0].Mirrored || valueOf(batch.Replies[0]) != want {
				t.Errorf("%s gave %+v, %v; want %d", text, batch.Replies, err, want)
			}
		})
	}
	clients.Wait()

	// A read that is too slow for one frame still gets its answer.
	slow := c.batch(repl.Read{Text: `count "stats" in components(self)`}).Replies[0]
	if valueOf(slow) != int64(10_000) {
		t.Errorf("the slow read gave %v", valueOf(slow))
	}
	if failed := c.scan("count stats.nonsense"); failed.Err == nil || !strings.Contains(failed.Err.Error(), "nonsense") {
		t.Errorf("the error is %v", failed.Err)
	}
}

func TestAScanThatMixesTicksSaysSo(t *testing.T) {
	c := openBatchClient(t, runMovers(t, 30_000), "count")
	const spread = "print max(stats.age) - min(stats.age)"
	for _, mirror := range []bool{true, false} {
		reply := c.batch(repl.Read{Text: spread, Mirror: mirror, Urgent: true}).Replies[0]
		ticksApart := valueOf(reply).(int64)
		if ticksApart > 0 && (reply.MixedTicks <= ticksApart || reply.Age == 0) {
			t.Errorf("values %d ticks apart are said to mix %d, and to be %s old", ticksApart, reply.MixedTicks, reply.Age)
		}
	}

	c.exec("pause")
	if reply := c.scan("count stats.age >= 0"); reply.MixedTicks != 0 {
		t.Errorf("a copy of a paused game mixes %d ticks", reply.MixedTicks)
	}
}

func TestOnlyAScanHasTheAgeOfAHostsListing(t *testing.T) {
	c := openBatchClient(t, runMovers(t, 5000), "count")
	for listedAt := c.batch().Status.Tick; c.batch().Status.Tick == listedAt; {
		time.Sleep(time.Millisecond)
	}
	replies := c.batch(
		repl.Read{Text: "count"},
		repl.Read{Text: "count stats.age >= 0", Mirror: true},
		repl.Read{Text: "print @first.stats.age"},
	).Replies
	if replies[0].Age == 0 || replies[1].Age == 0 || replies[2].Age != 0 {
		t.Errorf("the ages are %s, %s and %s", replies[0].Age, replies[1].Age, replies[2].Age)
	}
}

func TestAReadOnTheMirrorDoesNotCountAsHoldingTheGame(t *testing.T) {
	c := openBatchClient(t, world.New(), "define n: int; spawn 500 n(i)")
	before := c.batch().TotalHeld
	reply := c.scan("count sum(1..100, # + n) > 0")
	total := c.batch().TotalHeld - before
	if reply.Err != nil || !reply.Mirrored || reply.Held > total {
		t.Errorf("the read held the game for %v of %v in all (mirrored: %v, error: %v)", reply.Held, total, reply.Mirrored, reply.Err)
	}
}
