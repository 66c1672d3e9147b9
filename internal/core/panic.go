package core

import (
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
		inRuntime := strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/runtime/")
		if !inRuntime {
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
