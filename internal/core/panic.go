package core

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// PanicLocation returns " (at FILE:LINE)" for the code that raised the panic being recovered.
// Call it directly from the deferred function.
func PanicLocation() string {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if !inRuntime(frame) {
			return fmt.Sprintf(" (at %s:%d)", frame.File, frame.Line)
		}
		if !more {
			return ""
		}
	}
}

// recoverAsError, when deferred, turns a panic into an error. A bug of ecsctl's would
// otherwise end an external game, or leave it waiting at its sync point.
func recoverAsError(err *error) {
	if panicValue := recover(); panicValue != nil {
		*err = fmt.Errorf("a bug in ecsctl stopped it from reading the game: %v%s", panicValue, PanicLocation())
	}
}

// maxStackFrames is how many of a panic's frames are reported.
const maxStackFrames = 24

// PanicError returns an error with the value and the stack of the panic being recovered. The stack
// ends before the first function whose name has the given prefix. Call PanicError directly from the
// deferred function.
func PanicError(panicValue any, outerPrefix string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "panic: %v", panicValue)

	var callers [maxStackFrames]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, outerPrefix) {
			break
		}
		if !inRuntime(frame) {
			fmt.Fprintf(&text, "\n  %s\n      %s:%d", frame.Function, frame.File, frame.Line)
		}
	}
	return errors.New(text.String())
}

func inRuntime(frame runtime.Frame) bool {
	return strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/runtime/")
}
