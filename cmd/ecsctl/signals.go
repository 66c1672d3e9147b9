package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
)

// stopSignals are the signals that make ecsctl stop in order.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// firstSignal holds the first of the stopSignals that has arrived. Only main takes it out.
var firstSignal = make(chan os.Signal, 1)

var errInterrupted = errors.New("interrupted")

// watchSignals returns a context that is cancelled by the first of the stopSignals.
func watchSignals() context.Context {
	wake := make(chan os.Signal, 1)
	signal.Notify(firstSignal, stopSignals...)
	signal.Notify(wake, stopSignals...)

	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		<-wake
		// A second signal kills the process. SIGHUP is the exception, because a closing terminal
		// may send it twice.
		signal.Reset(os.Interrupt, syscall.SIGTERM)
		cancel(errInterrupted)
	}()
	return ctx
}

// wasSignalled reports whether one of the stopSignals has arrived. The context cannot tell, because
// the screen reacts to signals by itself and may return before the context is cancelled.
func wasSignalled() bool { return len(firstSignal) > 0 }

// signalStatus returns the exit status that shells use for the signal. One must have arrived.
func signalStatus() int { return 128 + int((<-firstSignal).(syscall.Signal)) }

// runsUntilSignalled reports whether a signal is the ordinary way to end cmd. Such a command exits
// with its own status, because scripts and service managers take any other for a failure.
func runsUntilSignalled(cmd *cobra.Command) bool {
	return slices.Contains([]string{"serve", "tail", "record"}, cmd.Name())
}
