package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// reloadTimeout is how long a session waits for a game that has hung up to come back.
	reloadTimeout = 10 * time.Second
	redialDelay   = 50 * time.Millisecond
)

var errReloading = errors.New("the game is reloading; try again")

// Session is an [engine.Session] and an [engine.QueueingStepper] on an agent. It outlives a reload of the
// game, which it reports as a swap of the world.
type Session struct {
	dial Dialer
	// conn is nil while the game is away.
	conn  *conn
	hello *reply
	// failure is the error that has ended the session, if any.
	failure error
	// reloaded is set from a reconnection until the next changes have been reported.
	reloaded bool

	translator
	// defined has the run-time components, which a game that has reloaded must be told again.
	defined map[string]bool

	state      gameState
	tick       int64
	lastSystem string
}

// Open attaches to the agent that dial reaches, and holds its game. It dials again after a reload.
func Open(ctx context.Context, dial Dialer) (*Session, error) {
	s := &Session{
		dial:       dial,
		translator: translator{alive: map[string]bool{}, components: map[string]*component{}},
		defined:    map[string]bool{},
	}
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	s.tick = s.hello.Tick
	return s, nil
}

func (s *Session) connect(ctx context.Context) error {
	stream, err := s.dial(ctx)
	if err != nil {
		return err
	}
	c := newConn(stream)
	hello, err := c.roundTrip(&request{Type: "open", Protocol: protocolVersion}, "hello", replyTimeout)
	if refusal, ok := errors.AsType[agentError](err); ok {
		err = fmt.Errorf("the game refused to attach: %s", string(refusal))
	}
	if err == nil && hello.Protocol != protocolVersion {
		err = fmt.Errorf("the game's agent speaks protocol %d, and this ecsctl speaks %d", hello.Protocol, protocolVersion)
	}
	if err == nil && len(s.defined) > 0 {
		definitions := &request{Type: "apply"}
		for name := range s.defined {
			definitions.Writes = append(definitions.Writes, write{Op: "define", Component: name})
		}
		_, err = c.roundTrip(definitions, "applied", replyTimeout)
	}
	if err != nil {
		c.close()
		return err
	}
	go c.keepAlive()
	s.conn = c
	s.state = held
	s.hello = hello
	return nil
}

// reconnect waits for a game that has hung up.
func (s *Session) reconnect(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, reloadTimeout)
	defer cancel()
	for s.connect(waiting) != nil {
		select {
		case <-time.After(redialDelay):
		case <-waiting.Done():
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return s.fail(errHungUp)
		}
	}
	s.reloaded = true
	s.lastSystem = ""
	return nil
}

// fail ends the session, which frees the game.
func (s *Session) fail(err error) error {
	s.disconnect()
	s.failure = fmt.Errorf("%w: %w", core.ErrDisconnected, err)
	return s.failure
}

func (s *Session) disconnect() {
	if s.conn != nil {
		s.conn.close()
		s.conn = nil
	}
}

// check handles an error of the connection. It returns errReloading if the game may come back.
func (s *Session) check(err error) error {
	_, reported := errors.AsType[agentError](err)
	_, refused := errors.AsType[engine.RefusedError](err)
	if reported || refused || err == nil {
		return err
	}
	if s.failure != nil {
		return s.failure
	}
	if errors.Is(err, errHungUp) {
		s.disconnect()
		return errReloading
	}
	return s.fail(err)
}

// ready returns an error unless the session has a connection.
func (s *Session) ready() error {
	if s.failure == nil && s.conn == nil {
		return errReloading
	}
	return s.failure
}

// ask sends a request and waits for its reply. It cannot be cancelled, because no reply may be lost.
func (s *Session) ask(r *request, replyType string) (*reply, error) {
	if err := s.ready(); err != nil {
		return nil, err
	}
	answer, err := s.conn.roundTrip(r, replyType, replyTimeout)
	return answer, s.check(err)
}

// Describe implements [engine.Session].
func (s *Session) Describe() engine.Description {
	return engine.Description{Name: s.hello.Library, IDs: &s.ids, Language: s.hello.Language, PullsRows: true}
}

// Capabilities returns the most that a game with an agent can do.
func Capabilities() capability.Set {
	set := capability.Game()
	set.Deny("the game's own loop decides how often it ticks", capability.SetRate)
	return set
}

// Capabilities implements [engine.Session].
func (s *Session) Capabilities() capability.Set {
	set := Capabilities()
	if !s.hello.CanSpawn {
		set.Deny("the game has given its adapter no spawn function", capability.Spawn)
	}
	return set
}

// Pull implements [engine.Session]. Only a pull of the structure waits for a game that is reloading.
func (s *Session) Pull(ctx context.Context, sub engine.Subscription) (engine.Delta, error) {
	scan := &request{Type: "scan", Watch: s.watchOf(sub)}
	answer, err := s.ask(scan, "scanned")
	for errors.Is(err, errReloading) && sub.Structure {
		if err = s.reconnect(ctx); err == nil {
			answer, err = s.ask(scan, "scanned")
		}
	}
	if err != nil {
		return engine.Delta{}, err
	}
	d, err := s.report(&answer.Changes, journal.Author{Cause: journal.ByGame})
	d.Took = time.Duration(answer.Seconds * float64(time.Second))
	return d, err
}

func (s *Session) watchOf(sub engine.Subscription) *watch {
	w := &watch{Structure: sub.Structure, All: sub.All}
	for _, c := range sub.Components {
		w.Components = append(w.Components, c.Name)
	}
	if len(sub.Rows.Components) > 0 {
		w.Rows = &rowSet{Components: sub.Rows.Components}
		for _, e := range sub.Rows.Entities {
			w.Rows.IDs = append(w.Rows.IDs, s.wireID(e))
		}
	}
	return w
}

// report returns the delta for some changes, at the session's present clock.
func (s *Session) report(c *changes, author journal.Author) (engine.Delta, error) {
	if s.reloaded {
		s.reloaded = false
		c.Reset = true
	}
	d, err := s.delta(c)
	if err != nil {
		return d, s.fail(err)
	}
	if c.Reset {
		swapped := fmt.Sprintf("the game has a new world after tick %d, so history starts again", s.tick)
		d.Notice = strings.TrimSuffix(swapped+"; "+d.Notice, "; ")
	}
	d.Author = author
	d.Tick = s.tick
	d.LastSystem = s.lastSystem
	for _, name := range c.Actions {
		d.Actions = append(d.Actions, s.action(name))
	}
	return d, nil
}

// Apply implements [engine.Session].
func (s *Session) Apply(ctx context.Context, writes []engine.Write) (int, error) {
	apply := &request{Type: "apply", Writes: make([]write, len(writes))}
	for i, w := range writes {
		apply.Writes[i] = s.write(w)
		apply.Writes[i].Restores = w.Op == engine.Set && (core.IsRestoring(ctx) || core.IsUndoing(ctx))
	}
	answer, err := s.ask(apply, "applied")
	if err != nil {
		return 0, err
	}
	count := answer.Count
	if count < 0 || count > len(writes) || (count < len(writes) && answer.Error == "") {
		return 0, s.fail(fmt.Errorf("the agent claims to have made %d of %d writes", count, len(writes)))
	}
	for i, w := range writes[:count] {
		if err := s.noteApplied(w, answer.Spawned); err != nil {
			return 0, s.fail(err)
		}
		switch apply.Writes[i].Op {
		case "define":
			s.defined[w.Component.Name] = true
		case "undefine":
			delete(s.defined, w.Component.Name)
		}
	}
	if answer.Error != "" {
		return count, errors.New(answer.Error)
	}
	return count, nil
}

// action returns the action that calls one of the game's functions, with any arguments.
func (s *Session) action(name string) *core.Action {
	run := func(_ *journal.Tx, args []any) (any, error) {
		call := &request{Type: "call", Action: name, Args: s.encode(nil, args).([]any)}
		answer, err := s.ask(call, "result")
		if err != nil {
			return nil, err
		}
		if answer.Error != "" {
			return nil, errors.New(answer.Error)
		}
		return s.resolve(answer.Value.value), nil
	}
	return &core.Action{Name: name, Params: []*schema.Type{nil}, Variadic: true, Direct: true, Run: run}
}

// Close implements [engine.Session].
func (s *Session) Close() error {
	_ = s.fail(errors.New("it was closed")) // Later calls return this error.
	return nil
}
