// Trapgame has a map for each component, and misbehaves when a client sets its traps.
package main

import (
	"context"
	"flag"
	"iter"
	"log"
	"maps"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world/host"
)

var (
	count       = flag.Int("n", 10, "entities")
	generations = flag.Bool("generations", false, "give a reused id a new generation")
	lock        = flag.Bool("lock", false, "hand over a lock")
)

type health struct {
	HP, Age int
	Story   string
}

var traps struct {
	// PanicIn names the function of the glue that panics when it is next called.
	PanicIn string
	// Kill ends entity 1, and Reuse makes another with its index.
	Kill, Reuse bool
}

func trap(name string) {
	if traps.PanicIn == name {
		traps.PanicIn = ""
		panic("a trap in " + name)
	}
}

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()

	alive, healths, last := map[uint64]bool{}, map[uint64]*health{}, uint64(0)
	spawn := func() uint64 {
		last++
		alive[last] = true
		return last
	}
	story := strings.Repeat("and then ", 100)
	for range *count {
		healths[spawn()] = &health{HP: 10, Story: story}
	}

	var mu sync.Mutex
	options := []host.Option{host.Resource("traps", &traps)}
	if *generations {
		options = append(options, host.Generations())
	}
	if *lock {
		options = append(options, host.Lock(&mu))
	}
	h := host.Maps[uint64]{
		Entities:   func() iter.Seq[uint64] { trap("entities"); return maps.Keys(alive) },
		Alive:      func(e uint64) bool { trap("alive"); return alive[e] },
		Spawn:      func() uint64 { trap("spawn"); return spawn() },
		Despawn:    func(e uint64) { trap("despawn"); delete(alive, e) },
		Components: []host.Store[uint64]{host.Map("health", &healths)},
	}.Host(options...)

	srv, err := remote.Serve(h.World(), "trapgame", remote.Budget(5*time.Second))
	if err != nil {
		log.Fatal(err)
	}
	defer srv.Close()

	for frames := time.Tick(time.Second / 60); ctx.Err() == nil; <-frames {
		mu.Lock()
		h.Frame(time.Second / 60)
		h.System("age", func() {
			for _, h := range healths {
				h.Age++
			}
		})
		if traps.Kill {
			delete(alive, 1)
			delete(healths, 1)
		}
		id := uint64(1)
		if traps.Reuse {
			if *generations {
				id |= 1 << 32
			}
			alive[id], healths[id] = true, &health{HP: 77}
		}
		traps.Kill, traps.Reuse = false, false
		mu.Unlock()
	}
}
