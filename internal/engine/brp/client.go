package brp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/neterr"
)

const (
	// maxConnections is how many connections a batch is spread over. Bevy serves the requests of
	// one HTTP post one after another, so only requests on different connections are sure to share
	// a frame. The number is bounded because Bevy's server stops if it runs out of file descriptors.
	maxConnections = 64
	// maxRequestsPerPost is the most requests that one HTTP post carries.
	maxRequestsPerPost = 32
	// requestTimeout is how long the game may take to answer. A request waits for the end of a frame.
	requestTimeout = 10 * time.Second
	// idleTimeout is less than the 30 s after which the game closes an idle connection.
	idleTimeout = 20 * time.Second
	// maxResponseBytes bounds the body of one HTTP response.
	maxResponseBytes = 256 << 20
)

var errTimeout = fmt.Errorf("the game has not answered for %s; Bevy answers only at the end of a frame, "+
	"so it may be stopped in a debugger, or waiting for input to its window", requestTimeout)

var errNotBevy = errors.New("what answers there does not speak the Bevy Remote Protocol")

// disconnectError is [core.ErrDisconnected] with its cause.
type disconnectError struct{ cause error }

func (e *disconnectError) Error() string {
	return core.ErrDisconnected.Error() + ": " + e.cause.Error()
}

func (e *disconnectError) Unwrap() error { return core.ErrDisconnected }

// client speaks the Bevy Remote Protocol. Its methods may be called concurrently.
type client struct {
	address string
	// transport is used without an http.Client, so that it follows no proxy and no redirect.
	transport *http.Transport
	// received counts the bytes of the replies, except those that queries paces. It measures the work
	// that the game has done for us.
	received atomic.Int64
	ahead    readAhead
	queries  *queryCache
	// disconnected is set once the game has gone. The client never reconnects, because another run
	// of the game gives the same ids to different entities.
	disconnected atomic.Pointer[disconnectError]
}

func newClient(address string) *client {
	c := &client{
		address:   address,
		transport: &http.Transport{MaxIdleConnsPerHost: maxConnections, IdleConnTimeout: idleTimeout},
	}
	c.queries = newQueryCache(c.exchange)
	return c
}

// markDisconnected makes every later request fail, and returns the error that they will get.
// Only the first cause is kept.
func (c *client) markDisconnected(cause error) error {
	c.disconnected.CompareAndSwap(nil, &disconnectError{cause: cause})
	return c.disconnected.Load()
}

// monitor holds an idle connection open until ctx ends, to notice when the game exits. Otherwise
// a restart between two commands could go unnoticed. The game closes an idle connection every
// 30 s, so monitor dials again, at most once a second.
func (c *client) monitor(ctx context.Context) {
	for ctx.Err() == nil {
		nextDial := time.After(time.Second)
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", c.address)
		if neterr.Refused(err) {
			_ = c.markDisconnected(errors.New("the game has ended"))
			return
		}
		if err == nil {
			waitForClose(ctx, conn)
		}
		select {
		case <-nextDial:
		case <-ctx.Done():
		}
	}
}

// waitForClose blocks until the peer closes conn or ctx ends, and then closes conn.
func waitForClose(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	_, _ = io.Copy(io.Discard, conn)
}

// call sends one request and waits for its reply.
func (c *client) call(ctx context.Context, req request) reply {
	return c.callBatch(ctx, []request{req})[0]
}

// callBatch returns a reply for each request. A command gets them from the game. A read of the screen
// gets them from the cache if they are all queries, and otherwise may find them sent ahead.
func (c *client) callBatch(ctx context.Context, requests []request) []reply {
	isNotQuery := func(r request) bool { return !r.isQuery() }
	switch {
	case !core.InVisit(ctx):
		return c.send(ctx, requests)
	case slices.ContainsFunc(requests, isNotQuery):
		return c.callAhead(ctx, requests)
	}
	return c.queries.get(ctx, requests)
}

// beginSnapshot returns the replies to the queries and the small requests with which a snapshot
// starts. A snapshot for the screen usually waits only for the small requests.
func (c *client) beginSnapshot(ctx context.Context, queries, small []request) (queryReplies, smallReplies []reply) {
	if !core.InVisit(ctx) {
		c.ahead.forget()
		c.queries.forgetAge()
		replies := c.send(ctx, slices.Concat(queries, small))
		return replies[:len(queries)], replies[len(queries):]
	}
	// The small requests go first, so that they do not wait behind a refresh of the queries.
	smallReplies = c.sendAhead(ctx, small)
	c.queries.forgetAge()
	c.queries.refreshIfDue(ctx)
	return c.queries.get(ctx, queries), smallReplies
}

// send is like exchange, but also counts the replies and keeps the cache of queries up to date.
func (c *client) send(ctx context.Context, requests []request) []reply {
	sentAt := time.Now()
	replies := c.exchange(ctx, requests)
	for _, r := range replies {
		c.received.Add(int64(len(r.Result)))
	}
	c.queries.store(requests, replies, sentAt)
	if slices.ContainsFunc(requests, request.mayEdit) {
		c.queries.invalidate()
	}
	return replies
}

// exchange sends the requests concurrently, and returns a reply for each. The game may serve
// them in any order. A transport error cancels the requests that are still outstanding.
func (c *client) exchange(ctx context.Context, requests []request) []reply {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	replies := make([]reply, len(requests))
	perConnection := (len(requests) + maxConnections - 1) / maxConnections
	chunkSize := min(perConnection, maxRequestsPerPost)
	var chunksTaken atomic.Int64
	sendChunks := func() {
		for {
			from := int(chunksTaken.Add(1)-1) * chunkSize
			if from >= len(requests) {
				return
			}
			to := min(from+chunkSize, len(requests))
			if err := c.post(ctx, requests[from:to], replies[from:to]); err != nil {
				cancel(err)
				for i := from; i < to; i++ {
					replies[i] = reply{transportErr: err}
				}
			}
		}
	}

	var workers sync.WaitGroup
	for range min(maxConnections, len(requests)) {
		workers.Go(sendChunks)
	}
	workers.Wait()
	return replies
}

// post sends the requests in one HTTP post, and stores their replies.
func (c *client) post(ctx context.Context, requests []request, replies []reply) error {
	if err := c.disconnected.Load(); err != nil {
		return err
	}
	body, err := json.Marshal(requests)
	if err != nil {
		return err
	}
	// Each request after the first may have to wait for another frame.
	timeout := requestTimeout + time.Duration(len(requests)-1)*time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.address+"/", bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")

	response, err := c.roundTrip(req)
	if err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if opErr, ok := errors.AsType[*net.OpError](err); ok {
			err = opErr.Err
		}
		return c.markDisconnected(err)
	}
	if len(response) == maxResponseBytes {
		return fmt.Errorf("the game's answer is over %d MiB; narrow the query", maxResponseBytes>>20)
	}
	var decoded []reply
	if err := json.Unmarshal(response, &decoded); err != nil || len(decoded) != len(requests) {
		return errNotBevy
	}
	copy(replies, decoded)
	return nil
}

// roundTrip sends req and returns the response body, cut off at maxResponseBytes.
func (c *client) roundTrip(req *http.Request) ([]byte, error) {
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(io.LimitReader(resp.Body, maxResponseBytes))
}
