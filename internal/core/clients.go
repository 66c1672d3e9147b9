package core

import "time"

// Holder identifies who keeps a world paused.
type Holder uint64

// The holders that are not clients.
const (
	Game Holder = iota
	// Clients holds a pause for as long as any client that may write is attached.
	Clients
	// FirstClient is the lowest holder that a client can be.
	FirstClient
)

// Attach notes that a client has connected. History is on while any client is attached.
// A failing system pauses the world only if there is a client that may write.
func (w *World) Attach(holder Holder, mayWrite bool) {
	w.clientCount++
	if mayWrite {
		w.writers[holder] = true
	}
}

// Detach notes that a client has gone. Its hold on a pause ends or, with handOver, passes to the game.
func (w *World) Detach(holder Holder, handOver bool) {
	if handOver && w.pauseHolders[holder] {
		w.Pause(Game)
	}
	delete(w.pauseHolders, holder)

	w.clientCount--
	if w.clientCount == 0 {
		w.lastClientLeft = time.Now()
		w.history.DropPast()
	}

	delete(w.writers, holder)
	if len(w.writers) == 0 {
		delete(w.pauseHolders, Clients)
	}

	if w.paused.Load() && len(w.pauseHolders) == 0 {
		w.Resume()
	}
}
