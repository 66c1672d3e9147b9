package core

// The bits of World.pendingPause. If both are set, the pause was requested last.
const (
	resumeRequested uint32 = 1 << iota
	pauseRequested
)

// RequestPause pauses the world for the game. It needs no lock, so a system may call it:
// the next holder of the lock applies the request.
func (w *World) RequestPause() { w.pendingPause.Or(pauseRequested) }

// RequestResume ends a pause, whoever began it. Like [World.RequestPause], it needs no lock.
func (w *World) RequestResume() {
	w.pendingPause.Store(resumeRequested)
	w.wake()
}

// Paused reports whether the world is paused, counting pending requests. It needs no lock.
func (w *World) Paused() bool {
	if pending := w.pendingPause.Load(); pending != 0 {
		return pending&pauseRequested != 0
	}
	return w.paused.Load()
}

// applyPendingPause carries out the game's requests to pause and resume.
func (w *World) applyPendingPause() {
	for pending := w.pendingPause.Load(); pending != 0; pending = w.pendingPause.Load() {
		if pending&resumeRequested != 0 {
			w.Resume()
		}
		if pending&pauseRequested != 0 {
			w.Pause(Game)
		}
		w.pendingPause.CompareAndSwap(pending, 0)
	}
}

// Pause stops time until [World.Resume], or until every holder has detached.
func (w *World) Pause(holder Holder) {
	if !w.pauseHolders[holder] {
		w.pauseHolders[holder] = true
		w.paused.Store(true)
		w.version++
	}
}

// Resume ends a pause, whoever holds it.
func (w *World) Resume() {
	clear(w.pauseHolders)
	w.paused.Store(false)
	w.stop = nil
	w.version++
}

// halt pauses the world at a breakpoint or a failure.
func (w *World) halt(stop *Stop) {
	w.applyPendingPause() // An earlier request to resume must not end this stop.
	w.Pause(stop.Holder)
	w.stop = stop
	w.stopCount++
	w.noteStopTick()
	w.version++
}
