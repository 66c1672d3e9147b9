package host

import "reflect"

// Swap points the host at a new world, such as that of a new level or a restart. The options replace
// those of the last world, apart from [Lock] and the format of ids, which stay as they were.
//
// Clients stay attached, and time goes on. Definitions, breakpoints, watches and undo carry over by
// name. Every entity of the old world counts as despawned, even if the new world reuses its id.
//
// Call Swap from the game's loop, a system or an action.
func (h *Host) Swap(w World, options ...Option) {
	next := newConfig(w, options)
	if h.source.tables != nil && next.tables == nil {
		panic("host: the last world had the Tables option, so the new one needs it too")
	}
	replace := func() {
		h.source.swap(w, next)
		h.backend.ForgetEntities()
	}
	if h.source.inGameCall {
		h.pendingSwap = replace
		return
	}
	h.hooks.Swap(replace, false)
}

// Swap is [Host.Swap] for this ECS.
func (m Maps[E]) Swap(h *Host, options ...Option) { h.Swap(&mapWorld[E]{m}, options...) }

// Swap is [Host.Swap] for this ECS.
func (s Structs[T, E]) Swap(h *Host, options ...Option) {
	h.Swap(&structWorld[T, E]{game: s, fields: s.fields()}, options...)
}

// finishSwap carries out a swap that the game asked for while a client was calling it.
func (h *Host) finishSwap(locked bool) {
	if replace := h.pendingSwap; replace != nil {
		h.pendingSwap = nil
		h.hooks.Swap(replace, locked)
	}
}

// swap makes w the game's world. Its components and resources get their bindings at the next call of
// Layouts. Until then a component has no rows, and a resource has its zero value.
func (s *source) swap(w World, next config) {
	next.lock = s.lock
	next.idFormat = s.idFormat
	s.refsMu.Lock()
	for t, converter := range s.refs {
		if _, ok := next.refs[t]; !ok {
			next.refs[t] = converter // History may still hold references of this type.
		}
	}
	s.config = next
	s.refsMu.Unlock()

	s.game = w
	s.boundResources = 0
	s.boundTypes = 0
	for n, b := range s.bindings {
		s.bindings[n] = binding{spec: b.spec, c: -1}
		if b.spec.resource {
			s.bindings[n].ptr = reflect.New(b.spec.typ)
		}
	}
}
