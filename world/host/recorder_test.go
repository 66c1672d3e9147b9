package host_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

// crashingGame spawns an entity in each frame, lets it live for three, and panics in the tenth frame.
// Its ids are reused, with generations.
func crashingGame(path string, lock *sync.Mutex) {
	ecs := recyclingMaps()
	options := []host.Option{host.Generations()}
	if lock != nil {
		options = append(options, host.Lock(lock))
	}
	h := host.New(ecs, options...)
	defer h.Record(path).OnPanic()

	var living []uint64
	frame := func(number int) {
		if lock != nil {
			lock.Lock()
			defer lock.Unlock()
		}
		h.Frame(time.Millisecond)
		h.System("breed", func() {
			id, _ := ecs.Spawn()
			_ = ecs.Set(id, 0, &key{N: number}) // This storage refuses nothing.
			living = append(living, id)
		})
		h.System("cull", func() {
			if number == 10 {
				panic("out of luck")
			}
			if len(living) > 3 {
				_ = ecs.Despawn(living[0])
				living = living[1:]
			}
		})
	}
	for number := 1; ; number++ {
		frame(number)
	}
}

func TestAPanicLeavesARecording(t *testing.T) {
	for name, lock := range map[string]*sync.Mutex{"in frames": nil, "with a lock": {}} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "crash.ecsrec")
			func() {
				defer func() {
					if cause := recover(); cause != "out of luck" {
						t.Errorf("the game panicked with %v", cause)
					}
				}()
				crashingGame(path, lock)
			}()

			c, _ := openRecording(t, path)
			c.exec("assert count(key) == 4 && max(key.n) == 10")
			c.exec("rewind to 6; assert count(key) == 3 && min(key.n) == 4 && @1v1.key.n == 5")
			if why := fmt.Sprint(c.exec("why @1v0")); !strings.Contains(why, "cull") || !strings.Contains(why, "breed") {
				t.Errorf("the first entity's history is %s", why)
			}
		})
	}
}

// openRecording returns a client of a recording, and the warnings of opening it.
func openRecording(t *testing.T, path string) (c *client, warnings string) {
	recording, err := target.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(recording.Close)
	conn, err := recording.Connect(t.Context(), repl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return &client{t: t, conn: conn}, fmt.Sprint(recording.Notes)
}

// saveRecording saves the client's world as a recording, and returns the file's path.
func (p *client) saveRecording() string {
	path := filepath.Join(p.t.TempDir(), "game.ecsrec")
	shell := &repl.Shell{Conn: p.conn}
	if err := shell.Run(p.t.Context(), "save "+strconv.Quote(path), func(repl.Result) {}); err != nil {
		p.t.Fatal(err)
	}
	return path
}

func TestARecordingOfAHostHoldsEveryTick(t *testing.T) {
	g := newGame()
	loop(t, g.frame)
	t.Cleanup(g.World().Resume) // A frame that is held halfway would never end.
	live := &client{t: t, conn: transcript.Open(t, g.World(), repl.Options{})}
	edits := []string{"spawn @imp health{hp: 3, rival: @hero} position", "set @orc.health.hp = 1", "despawn @imp", "set score.points = 9"}
	var saves []string
	for _, edit := range edits {
		live.exec("tick; " + edit)
		saves = append(saves, live.savedFile())
	}

	replay, warnings := openRecording(t, live.saveRecording())
	if warnings != "[]" {
		t.Errorf("it opened with the warnings %s", warnings)
	}
	for i, want := range saves {
		if got := replay.exec(fmt.Sprintf("at %d save x.json", i+1))[0].(repl.Snapshot).World; got != want {
			t.Errorf("at tick %d:\ngot  %s\nwant %s", i+1, got, want)
		}
	}
	for _, why := range []string{"why @hero", "why @imp", "why score.points"} {
		if got, want := replay.exec(why)[0], live.exec(why)[0]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %v\nwant %v", why, got, want)
		}
	}
}

func TestARecordingNamesWhatWasNotRecorded(t *testing.T) {
	g := newGame()
	for range 3000 { // A game of this size is recorded only on request.
		g.spawn()
	}
	loop(t, g.frame)
	t.Cleanup(g.World().Resume) // A frame that is held halfway would never end.
	live := &client{t: t, conn: transcript.Open(t, g.World(), repl.Options{})}
	live.exec("break on @hero.position.x where new == 5; resume; wait 20s")

	replay, warnings := openRecording(t, live.saveRecording())
	replay.exec("at -2 assert @hero.position.x < 5")
	_, warningsOfCopy := openRecording(t, replay.saveRecording())
	for _, text := range []string{warnings, warningsOfCopy} {
		if !strings.Contains(text, "later values: health, name, score") {
			t.Errorf("it opened with the warnings %s", text)
		}
	}
}
