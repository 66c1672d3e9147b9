package enginetest

import (
	"context"
	"sync"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// pullLog is a session that notes which components are pulled from it.
type pullLog struct {
	engine.Session
	// pulled has the name of each such component as a key, and "*" for all of them.
	pulled sync.Map
}

func (l *pullLog) Pull(ctx context.Context, sub engine.Subscription) (engine.Delta, error) {
	if sub.All {
		l.pulled.Store("*", true)
	}
	for _, c := range sub.Components {
		l.pulled.Store(c.Name, true)
	}
	return l.Session.Pull(ctx, sub)
}

func (l *pullLog) has(name string) bool {
	_, named := l.pulled.Load(name)
	_, all := l.pulled.Load("*")
	return named || all
}

// fetchLog is a fetcher that notes in a [pullLog] which components are fetched from it.
type fetchLog struct {
	engine.Fetcher
	log *pullLog
}

func (l fetchLog) Fetch(ctx context.Context, slots column.Mask, into *column.Page) error {
	l.log.pulled.Store(into.Layout.Name, true)
	return l.Fetcher.Fetch(ctx, slots, into)
}

// remoteSession has the optional interfaces of a sampled game whose every request is costly.
type remoteSession interface {
	engine.Pauser
	engine.SampledStepper
	engine.Fetcher
	engine.BatchWriter
}

// withOptionalMethods returns l with the optional interfaces of the session that it wraps.
func (l *pullLog) withOptionalMethods() engine.Session {
	stepper, steps := l.Session.(engine.Stepper)
	queueing, queues := l.Session.(engine.QueueingStepper)
	seeker, seeks := l.Session.(engine.Seeker)
	pauser, pauses := l.Session.(engine.Pauser)
	remote, isRemote := l.Session.(remoteSession)
	writer, writesBatches := l.Session.(engine.BatchWriter)
	switch {
	case isRemote:
		return struct {
			*pullLog
			engine.Pauser
			engine.SampledStepper
			engine.Fetcher
			engine.BatchWriter
		}{l, remote, remote, fetchLog{remote, l}, remote}
	case steps && seeks:
		return struct {
			*pullLog
			engine.Stepper
			engine.Seeker
		}{l, stepper, seeker}
	case steps && writesBatches:
		return struct {
			*pullLog
			engine.Stepper
			engine.BatchWriter
		}{l, stepper, writer}
	case queues:
		return struct {
			*pullLog
			engine.QueueingStepper
		}{l, queueing}
	case steps:
		return struct {
			*pullLog
			engine.Stepper
		}{l, stepper}
	case pauses:
		return struct {
			*pullLog
			engine.Pauser
		}{l, pauser}
	}
	return l
}
