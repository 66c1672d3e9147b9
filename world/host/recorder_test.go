package host_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/target"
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
			ecs.Set(id, 0, &key{N: number})
			living = append(living, id)
		})
		h.System("cull", func() {
			if number == 10 {
				panic("out of luck")
			}
			if len(living) > 3 {
				ecs.Despawn(living[0])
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

			recording, err := target.Open(t.Context(), path)
			if err != nil {
				t.Fatal(err)
			}
			defer recording.Close()
			conn, err := recording.Connect(t.Context(), repl.Options{})
			if err != nil {
				t.Fatal(err)
			}
			c := &client{t: t, conn: conn}
			c.exec("assert count(key) == 4 && max(key.n) == 10")
			c.exec("rewind to 6; assert count(key) == 3 && min(key.n) == 4 && @1v1.key.n == 5")
			if why := fmt.Sprint(c.exec("why @1v0")); !strings.Contains(why, "cull") || !strings.Contains(why, "breed") {
				t.Errorf("the first entity's history is %s", why)
			}
		})
	}
}
