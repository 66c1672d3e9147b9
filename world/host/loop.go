package host

import (
	"cmp"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/names"
)

const (
	// holdInterval is how often a game that is waiting for a pause to end lets clients in.
	holdInterval = time.Millisecond
	// idleInterval is how often [Host.RunTick] calls its idle function.
	idleInterval = time.Second / 60
)

// Frame serves the clients that are waiting, and then starts a frame that simulates dt.
// Call it in every frame, paused or not, at a point where the game's data is consistent.
// It allocates nothing while there is no client.
//
// Frame reports whether the game should update in this frame. A game that does not use
// [Host.System] must skip its update when Frame returns false. Clients then step it by whole frames.
func (h *Host) Frame(dt time.Duration) bool {
	h.hooks.EndFrame()
	h.syncPoint.serve(h.world.Paused())
	h.finishSwap(false)
	return h.hooks.BeginFrame(dt)
}

// RunTick takes the place of [Host.Frame] in a loop that must not go on during a pause, such as a
// scheduler that counts its own ticks. It calls update, which calls the systems, and returns only
// once a whole tick has run. While it waits, it calls idle 60 times a second, unless idle is nil.
func (h *Host) RunTick(dt time.Duration, update, idle func()) {
	h.hooks.PreferHolding()
	h.idle = idle
	for {
		if !h.Frame(dt) {
			h.wait()
			continue
		}
		update()
		if h.hooks.TickRan() {
			return
		}
	}
}

// System calls fn, unless the system is disabled, or the game is paused and no client is stepping
// it. A frame may call its systems in any order, and any number of times.
//
// If a step or a breakpoint stops an irregular frame halfway, System waits until time moves again.
// If fn panics while a client that may write is attached, the game pauses and System returns.
func (h *Host) System(name string, fn func()) {
	h.run(core.SystemCall{Name: name, Code: codeOf(fn)}, fn)
}

// Always is like [Host.System], for a system that keeps running while the game is paused.
func (h *Host) Always(name string, fn func()) {
	h.run(core.SystemCall{Name: name, Always: true, Code: codeOf(fn)}, fn)
}

// SystemOf is like [Host.System], for a system that is an object. The system is named after the
// object's type, and its file and line are those of the object's Update method.
func (h *Host) SystemOf(object any, fn func()) {
	t := reflect.TypeOf(object)
	call, known := h.systems[t]
	if !known {
		call = describeSystem(t)
		h.systems[t] = call
	}
	call.Code = cmp.Or(call.Code, codeOf(fn))
	h.run(call, fn)
}

// describeSystem returns the name and the code of a system that is an object of type t.
func describeSystem(t reflect.Type) core.SystemCall {
	call := core.SystemCall{Name: "system"}
	// A pointer's method set has only wrappers for the methods of its element, so those come last and win.
	for t != nil {
		if method, ok := t.MethodByName("Update"); ok {
			call.Code = method.Func.Pointer()
		}
		if t.Kind() != reflect.Pointer {
			name, _, _ := strings.Cut(t.Name(), "[")
			call.Name = cmp.Or(names.LowerCamel(name), call.Name)
			break
		}
		t = t.Elem()
	}
	return call
}

// codeOf returns the address of fn's code. Package reflect could do that too, but would move every
// system's closure to the heap.
func codeOf(fn func()) uintptr {
	if fn == nil {
		return 0
	}
	return **(**uintptr)(unsafe.Pointer(&fn))
}

func (h *Host) run(call core.SystemCall, fn func()) {
	if h.source.inGameCall {
		// A method of the World has called the system, so fn is part of a client's edit.
		fn()
		return
	}
	decision := h.hooks.Enter(call)
	for decision == core.Hold {
		h.wait()
		h.syncPoint.serve(true)
		decision = h.hooks.Enter(call)
	}
	if decision == core.Run {
		h.runSystem(fn)
	}
}

// runSystem calls a system that has been entered, and exits it.
func (h *Host) runSystem(fn func()) {
	returned := false
	defer func() {
		var failure error
		if !returned && h.hooks.CatchesPanic() {
			if panicValue := recover(); panicValue != nil {
				failure = core.PanicError(panicValue, reflect.TypeFor[Host]().PkgPath()+".(*Host).runSystem")
			}
		}
		h.hooks.Exit(failure)
	}()
	fn()
	returned = true
}

// wait lets a moment of a pause go by, without the game's lock.
func (h *Host) wait() {
	if h.idle != nil && time.Since(h.lastIdle) >= idleInterval {
		h.lastIdle = time.Now()
		h.idle()
	}
	if lock := h.source.lock; lock != nil {
		lock.Unlock()
		defer lock.Lock()
	}
	time.Sleep(holdInterval)
}
