package bevy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/neterr"
)

const (
	// connections is how many a volley uses. Bevy serves a batch one request after
	// another, so only requests on different connections are sure to share a frame.
	// Its server ends for good if the game runs out of file descriptors.
	connections = 64
	// patience is how long the game may take over a request, which waits for the end of a frame.
	patience = 10 * time.Second
	// idleLife is less than the 30 s after which the game closes an idle connection.
	idleLife    = 20 * time.Second
	largestBody = 256 << 20
)

// The protocol's error codes that call for more than a report.
const (
	codeNoMethod   = -32601
	codeNoEntity   = -23401
	codeComponent  = -23402
	codeNoResource = -23502
)

var errSilent = fmt.Errorf("the game has not answered for %s; Bevy answers only at the end of a frame, "+
	"so it may be stopped in a debugger, or waiting for input to its window", patience)

var errNotBevy = errors.New("what answers there does not speak the Bevy Remote Protocol")

// loss is the end of a connection.
type loss struct{ cause error }

func (l *loss) Error() string { return core.ErrDisconnected.Error() + ": " + l.cause.Error() }
func (l *loss) Unwrap() error { return core.ErrDisconnected }

// members is a JSON object.
type members = map[string]any

type request struct {
	Version string  `json:"jsonrpc"`
	ID      int     `json:"id"`
	Method  string  `json:"method"`
	Params  members `json:"params,omitempty"`
}

func ask(method string, params members) request {
	return request{Version: "2.0", Method: method, Params: params}
}

type reply struct {
	Result  json.RawMessage `json:"result"`
	Refusal *refusal        `json:"error"`
	// failure is why there is no answer. The game may have served the request all the same.
	failure error
}

// refusal is an error that the game sent.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

func (r reply) refused(code int) bool { return r.Refusal != nil && r.Refusal.Code == code }

func (r reply) err() error {
	if r.Refusal != nil {
		return r.Refusal
	}
	return r.failure
}

// into decodes the result, with numbers exact.
func (r reply) into(result any) error {
	if err := r.err(); err != nil {
		return err
	}
	d := json.NewDecoder(bytes.NewReader(r.Result))
	d.UseNumber()
	if err := d.Decode(result); err != nil {
		return fmt.Errorf("the game's answer is not what Bevy's protocol says: %w", err)
	}
	return nil
}

// client speaks the Bevy Remote Protocol. Its methods may be called concurrently.
type client struct {
	address   string
	transport *http.Transport // used bare, so that it follows no proxy and no redirect
	waited    atomic.Int64    // nanoseconds, in all
	// lost is set for good once the game has gone, since another run gives the same ids to other entities.
	lost atomic.Pointer[loss]
}

func newClient(address string) *client {
	return &client{address: address, transport: &http.Transport{MaxIdleConnsPerHost: connections, IdleConnTimeout: idleLife}}
}

func (c *client) lose(cause error) error {
	c.lost.CompareAndSwap(nil, &loss{cause})
	return c.lost.Load()
}

// watch keeps a silent connection open until ctx ends, so that the end of the game is
// noticed even if nothing is asked until its next run. The game closes such a one every 30 s.
func (c *client) watch(ctx context.Context) {
	for ctx.Err() == nil {
		pace := time.After(time.Second)
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", c.address)
		if neterr.Refused(err) {
			_ = c.lose(errors.New("the game has ended"))
			return
		}
		if err == nil {
			stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
			_, _ = io.Copy(io.Discard, conn) // until either side ends it
			stop()
			_ = conn.Close()
		}
		select {
		case <-pace:
		case <-ctx.Done():
		}
	}
}

func (c *client) call(ctx context.Context, method string, params members) reply {
	return c.volley(ctx, []request{ask(method, params)})[0]
}

// volley makes the requests at once, in no order, and returns a reply for each.
func (c *client) volley(ctx context.Context, requests []request) []reply {
	const longestBatch = 32
	start, replies := time.Now(), make([]reply, len(requests))
	size := min((len(requests)+connections-1)/connections, longestBatch)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var next atomic.Int64
	var sending sync.WaitGroup
	for range min(connections, len(requests)) {
		sending.Go(func() {
			for from := int(next.Add(1)-1) * size; from < len(requests); from = int(next.Add(1)-1) * size {
				to := min(from+size, len(requests))
				if err := c.post(ctx, requests[from:to], replies[from:to]); err != nil {
					cancel(err)
					for i := from; i < to; i++ {
						replies[i] = reply{failure: err}
					}
				}
			}
		})
	}
	sending.Wait()
	c.waited.Add(int64(time.Since(start)))
	return replies
}

func (c *client) post(ctx context.Context, batch []request, replies []reply) error {
	if lost := c.lost.Load(); lost != nil {
		return lost
	}
	body, err := json.Marshal(batch)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience+time.Duration(len(batch)-1)*time.Second, errSilent)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.address+"/", bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.transport.RoundTrip(req)
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(io.LimitReader(resp.Body, largestBody))
	}
	var got []reply
	switch op, _ := errors.AsType[*net.OpError](err); {
	case ctx.Err() != nil && err != nil:
		return context.Cause(ctx)
	case op != nil:
		return c.lose(op.Err)
	case err != nil:
		return c.lose(err)
	case len(body) == largestBody:
		return fmt.Errorf("the game's answer is over %d MiB; narrow the query", largestBody>>20)
	case json.Unmarshal(body, &got) != nil || len(got) != len(batch):
		return errNotBevy
	}
	copy(replies, got)
	return nil
}
