package core

// The game's wishes, which wait for the next holder of the lock. With both, the pause came last.
const (
	wishResume uint32 = 1 << iota
	wishPause
)

// RequestPause stops time once the tick under way, if any, is over: [World.Tick] then
// runs only the systems marked Always. It does not wait, so a system may call it.
func (w *World) RequestPause() { w.wishes.Or(wishPause) }

// RequestResume ends a pause, whoever began it. It does not wait, so a system may call it.
func (w *World) RequestResume() {
	w.wishes.Store(wishResume)
	w.stir()
}

// Paused reports whether the game, a client or a breakpoint has paused the
// world. It takes no lock, so systems and drawing code may call it.
func (w *World) Paused() bool {
	if wishes := w.wishes.Load(); wishes != 0 {
		return wishes&wishPause != 0
	}
	return w.paused.Load()
}

// grant carries out the game's wishes. The caller has the lock.
func (w *World) grant() {
	for wishes := w.wishes.Load(); wishes != 0; wishes = w.wishes.Load() {
		if wishes&wishResume != 0 {
			w.resume()
		}
		if wishes&wishPause != 0 {
			w.pause(Game)
		}
		w.wishes.CompareAndSwap(wishes, 0)
	}
}

func (w *World) pause(holder Holder) {
	if !w.holders[holder] {
		w.holders[holder] = true
		w.paused.Store(true)
		w.version++
	}
}

func (w *World) resume() {
	clear(w.holders)
	w.paused.Store(false)
	w.stop = nil
	w.version++
}

func (w *World) halt(stop *Stop) {
	w.grant() // an earlier Resume must not end this stop
	w.pause(stop.Holder)
	w.stop = stop
	w.stops++
	w.version++
}
