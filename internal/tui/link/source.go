package link

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/repl"
)

// source fetches batches from a world. It imitates them for a game that is too old to have them.
type source struct {
	conn *Conn
	now  func() time.Time
	// status is the last status that is known.
	status repl.Status
	// wantsStatus is set if the caller uses the status of the first batch.
	wantsStatus bool
}

// fetch returns the replies to some reads. first is set for the first batch of a refresh.
func (s source) fetch(ctx context.Context, reads []repl.Read, first bool) (repl.Batch, error) {
	batch, err := s.conn.Batch(ctx, reads)
	if !errors.Is(err, errors.ErrUnsupported) {
		return batch, err
	}
	return s.fetchSingly(ctx, reads, first && s.wantsStatus)
}

// fetchSingly sends each read as a request of its own. The game does not say how long it was held,
// so the time that a request takes has to stand in for that.
func (s source) fetchSingly(ctx context.Context, reads []repl.Read, withStatus bool) (batch repl.Batch, err error) {
	// A game with its own ECS throttles background reads itself, and can serve several in one frame.
	selfPaced := s.status.Foreign
	var requests sync.WaitGroup
	send := func(request func()) { request() }
	if selfPaced {
		send = requests.Go
	}

	if withStatus {
		send(func() { batch.Status, err = s.conn.Status(ctx) })
	}
	replies := make([]repl.Reply, len(reads))
	for i, read := range reads {
		send(func() { replies[i] = s.exec(ctx, read, selfPaced) })
	}
	requests.Wait()
	batch.Replies = replies
	return batch, err
}

func (s source) exec(ctx context.Context, read repl.Read, selfPaced bool) (reply repl.Reply) {
	start := s.now()
	reply.Results, reply.Err = s.conn.Exec(ctx, requestOf(read))
	reply.Took = s.now().Sub(start)
	if selfPaced {
		reply.Age = reply.Took
	} else {
		reply.Held = reply.Took
	}
	return reply
}

func requestOf(read repl.Read) repl.Request {
	return repl.Request{
		Text:       read.Text,
		Args:       read.Args,
		Skip:       read.Skip,
		MaxRows:    read.MaxRows,
		ReadOnly:   true,
		Background: true,
	}
}
