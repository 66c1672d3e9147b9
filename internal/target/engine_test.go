package target

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// stillSession is an engine whose world is two entities that never change.
type stillSession struct{ closed bool }

func (*stillSession) Describe() engine.Description { return engine.Description{Name: "still"} }

func (*stillSession) Capabilities() capability.Set {
	set := capability.Game()
	set.Deny("it is a still life", capability.Edit, capability.Tick)
	return set
}

func (*stillSession) Pull(context.Context, engine.Subscription) (engine.Delta, error) {
	return engine.Delta{Spawns: []schema.Entity{1, 2}}, nil
}

func (*stillSession) Apply(context.Context, []engine.Write) (int, error) {
	return 0, errors.ErrUnsupported
}

func (s *stillSession) Close() error {
	s.closed = true
	return nil
}

func TestSessionIsATarget(t *testing.T) {
	session := &stillSession{}
	source := sessionSource(func(context.Context) (engine.Session, error) { return session, nil })
	conn, err := source.dial(t.Context(), repl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	status, err := conn.Status(t.Context())
	if err != nil || status.Entities != 2 || status.Lacks("tick") != "it is a still life" {
		t.Errorf("the status is %+v, %v", status, err)
	}
	_, err = conn.Exec(t.Context(), repl.Request{Text: "despawn @1"})
	if err == nil || !strings.Contains(err.Error(), "it is a still life") {
		t.Errorf("an edit gave %v", err)
	}
	if err := conn.Close(); err != nil || !session.closed {
		t.Errorf("closing gave %v, and the session is closed: %t", err, session.closed)
	}
}
