package enginetest

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Client runs commands on a session's world, and fails its test if they do not do what is expected.
type Client struct {
	Driver *engine.Driver

	t       *testing.T
	session *interp.Session
	pulls   *pullLog
}

// Attach drives a session until the test ends, and returns a client of its world.
func Attach(t *testing.T, session engine.Session) *Client {
	t.Helper()
	pulls := &pullLog{Session: session}
	driver, err := engine.Open(t.Context(), pulls.withOptionalMethods())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := driver.Close(); err != nil {
			t.Error(err)
		}
	})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		driver.World().Drive(t.Context(), false, func(error) {}) // The next command meets the same error.
	})
	t.Cleanup(sampler.Wait)
	client, err := interp.Open(t.Context(), driver.World(), message.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return &Client{Driver: driver, t: t, session: client, pulls: pulls}
}

func (c *Client) capabilities() *capability.Set { return c.Driver.World().Capabilities() }

// Exec runs commands that must succeed, and returns their results as text in no fixed format.
func (c *Client) Exec(format string, args ...any) string {
	c.t.Helper()
	text := fmt.Sprintf(format, args...)
	results, err := c.session.Exec(c.t.Context(), message.Request{Text: text})
	if err != nil {
		c.t.Fatalf("%s: %v", text, err)
	}
	return fmt.Sprintf("%+v", results)
}

// Shows runs commands, and checks that their results mention each of the words.
func (c *Client) Shows(text string, words ...string) {
	c.t.Helper()
	results := c.Exec("%s", text)
	for _, word := range words {
		if !strings.Contains(results, word) {
			c.t.Errorf("%s gave %s, which lacks %q", text, results, word)
		}
	}
}

// Assert checks that an expression is true.
func (c *Client) Assert(format string, args ...any) {
	c.t.Helper()
	c.Exec("assert "+format, args...)
}

// Fails checks that a command fails with an error that contains want.
func (c *Client) Fails(text, want string) {
	c.t.Helper()
	_, err := c.session.Exec(c.t.Context(), message.Request{Text: text})
	if err == nil || !strings.Contains(err.Error(), want) {
		c.t.Errorf("%s gave the error %v, want %q", text, err, want)
	}
}

// Number returns the value of an expression that is a whole number.
func (c *Client) Number(expression string) int64 {
	c.t.Helper()
	results, err := c.session.Exec(c.t.Context(), message.Request{Text: "int(" + expression + ")"})
	if err != nil || len(results) != 1 {
		c.t.Fatalf("%s gave %v, %v", expression, results, err)
	}
	value, _ := results[0].(message.Value)
	n, err := strconv.ParseInt(fmt.Sprint(value.Value), 10, 64)
	if err != nil {
		c.t.Fatalf("%s: %v", expression, err)
	}
	return n
}

// Status returns the world's status.
func (c *Client) Status() message.Status {
	c.t.Helper()
	status, err := c.session.Status(c.t.Context())
	if err != nil {
		c.t.Fatal(err)
	}
	return status
}

func (c *Client) seek(tick int64) error {
	ctx := c.t.Context()
	return c.Driver.World().Do(ctx, func() error { return c.Driver.World().Seeker().Seek(ctx, journal.Moment{Tick: tick}) })
}

// AwaitTick returns once the running game has completed a tick.
func (c *Client) AwaitTick(tick int64) {
	for c.Status().Tick < tick {
		time.Sleep(10 * time.Millisecond)
	}
}
