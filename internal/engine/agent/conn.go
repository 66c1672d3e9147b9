package agent

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxMessageBytes is the size of the longest line that an agent may send.
	maxMessageBytes = 64 << 20
	// replyTimeout is how long an agent has to answer a request.
	replyTimeout = 10 * time.Second
	// pingInterval is how often an agent is told that ecsctl is alive. It frees its game after 10 silent seconds.
	pingInterval = 2 * time.Second
)

var (
	// errHungUp means that the other end has closed the connection, as a page does when it reloads.
	errHungUp  = errors.New("the game has closed the connection")
	errTimeout = fmt.Errorf("the game has not answered for %s", replyTimeout)
)

// A Dialer opens a stream of JSON lines to an agent.
type Dialer func(context.Context) (net.Conn, error)

// conn exchanges messages with an agent.
type conn struct {
	stream net.Conn
	// sending is held while a line is written.
	sending sync.Mutex
	// replies is closed when the stream ends, and err then says why.
	replies chan *reply
	err     error
	closed  chan struct{}
	close   func()
}

func newConn(stream net.Conn) *conn {
	c := &conn{stream: stream, replies: make(chan *reply), closed: make(chan struct{})}
	c.close = sync.OnceFunc(func() {
		close(c.closed)
		_ = stream.Close() // Nothing more is read or written.
	})
	go func() {
		c.err = c.readReplies()
		c.close()
		close(c.replies)
	}()
	return c
}

// keepAlive pings the agent until the stream ends.
func (c *conn) keepAlive() {
	for {
		select {
		case <-time.After(pingInterval):
			_ = c.send(&request{Type: "ping"}) // This request can always be encoded.
		case <-c.closed:
			return
		}
	}
}

// readReplies delivers messages until the stream ends, and returns the reason.
func (c *conn) readReplies() error {
	lines := bufio.NewScanner(c.stream)
	lines.Buffer(make([]byte, 0, 64<<10), maxMessageBytes)
	lines.Split(wholeLines)
	for lines.Scan() {
		r := &reply{}
		if err := json.Unmarshal(lines.Bytes(), r, jsontext.AllowInvalidUTF8(true)); err != nil {
			return fmt.Errorf("the agent sent a malformed message: %w", err)
		}
		select {
		case c.replies <- r:
		case <-c.closed:
			return errHungUp
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the agent sent a message of more than %d MiB", maxMessageBytes>>20)
	}
	return errHungUp
}

// wholeLines is like [bufio.ScanLines], but drops a last line that was cut off.
func wholeLines(data []byte, _ bool) (advance int, line []byte, err error) {
	return bufio.ScanLines(data, false)
}

func (c *conn) send(r *request) error {
	line, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = c.stream.SetWriteDeadline(time.Now().Add(replyTimeout)) // If the stream is closed, Write fails too.
	if _, err := c.stream.Write(append(line, '\n')); err != nil {
		c.close() // The next receive reports why the stream ended.
	}
	return nil
}

// receive waits for the next message.
func (c *conn) receive(timeout time.Duration) (*reply, error) {
	select {
	case r, ok := <-c.replies:
		if !ok {
			return nil, c.err
		}
		return r, nil
	case <-time.After(timeout):
		return nil, errTimeout
	}
}

// roundTrip sends a request, and returns its reply, which must have the given type.
func (c *conn) roundTrip(r *request, replyType string, timeout time.Duration) (*reply, error) {
	if err := c.send(r); err != nil {
		return nil, err
	}
	answer, err := c.receive(timeout)
	if err != nil {
		return nil, err
	}
	return answer, answer.expect(replyType)
}

// agentError is a failure that the agent has reported. The connection is still usable after it.
type agentError string

func (e agentError) Error() string { return "the game's agent failed: " + string(e) }

func (r *reply) expect(replyType string) error {
	switch r.Type {
	case replyType:
		return nil
	case "error":
		return agentError(r.Error)
	}
	return fmt.Errorf("the agent sent a message of the type %.40q, and not %q", r.Type, replyType)
}
