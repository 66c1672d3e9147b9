package agent_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/agent"
	"github.com/ecsctl/ecsctl/internal/format/codegen"
	"github.com/ecsctl/ecsctl/schema"
)

// openScripted returns a session on an agent that answers each request with the next of the lines.
func openScripted(t *testing.T, lines ...string) *agent.Session {
	t.Helper()
	ours, theirs := net.Pipe()
	go func() {
		requests := bufio.NewScanner(theirs)
		for _, line := range append([]string{`{"type":"hello","protocol":1,"language":"ts"}`}, lines...) {
			for requests.Scan() && strings.Contains(requests.Text(), `"ping"`) {
			}
			fmt.Fprintln(theirs, line)
		}
	}()
	session, err := agent.Open(t.Context(), func(context.Context) (net.Conn, error) { return ours, nil })
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// scanned returns the reply that gives the entity 1 a value of the component c.
func scanned(value string) string {
	return `{"type":"scanned","changes":{"components":[{"name":"c","ids":["1"],"values":[` + value + `]}]}}`
}

func TestTypesWiden(t *testing.T) {
	steps := []struct{ value, want string }{
		{`{"x":1,"to":null,"path":[]}`, "{ x: float, to: any, path: [any] }"},
		{`{"x":{"$number":"NaN"},"to":{"$entity":"1"},"path":[1]}`, "{ x: float, to: entity, path: [float] }"},
		{`{"x":"far","to":null,"path":[],"$$id":true}`, "{ x: any, to: entity, path: [float], $id: bool? }"},
		{`7`, "any"},
	}
	var lines []string
	for _, step := range steps {
		lines = append(lines, scanned(step.value))
	}
	session := openScripted(t, lines...)
	for _, step := range steps {
		d, err := session.Pull(t.Context(), engine.Subscription{All: true})
		must(t, err)
		if got := d.Define[0].Type.String(); got != step.want {
			t.Errorf("after %s the type is %s, want %s", step.value, got, step.want)
		}
		_, err = d.Define[0].Type.Coerce(d.Rows[0].Value)
		must(t, err)
	}
}

func TestPackedNumbers(t *testing.T) {
	packed := `{"name":"c","ids":["1"],"fields":["x","y"],"numbers":"AAAAAAAA8D8AAAAAAADgvw=="}`
	session := openScripted(t, `{"type":"scanned","changes":{"components":[`+packed+`]}}`)
	d, err := session.Pull(t.Context(), engine.Subscription{All: true})
	must(t, err)
	if got := schema.Format(d.Rows[0].Value); got != "{x: 1, y: -0.5}" {
		t.Errorf("the value is %s", got)
	}
}

func TestBadMessagesCloseTheConnection(t *testing.T) {
	for want, line := range map[string]string{
		"malformed message":         `{"type":`,
		"more than 64 MiB":          strings.Repeat(" ", 64<<20+1),
		`"held", and not "scanned"`: `{"type":"held"}`,
		"nests more than":           scanned(strings.Repeat("[", 50) + strings.Repeat("]", 50)),
		"not a valid special value": scanned(`{"$file":"save.json"}`),
		"a key without a value":     scanned(`{"$map":[1]}`),
		"2 values for 1 id":         scanned(`1,2`),
		"repeated name":             `{"type":"scanned","changes":{"systems":["a","a"]}}`,
		"empty or repeated id":      `{"type":"scanned","changes":{"spawned":["1","1"]}}`,
		"do not match its fields":   `{"type":"scanned","changes":{"components":[{"name":"c","ids":["1"],"fields":["x"],"numbers":"AAAA"}]}}`,
		"is not a type":             `{"type":"scanned","changes":{"components":[{"name":"c","type":"vec"}]}}`,
	} {
		session := openScripted(t, line)
		for range 2 {
			_, err := session.Pull(t.Context(), engine.Subscription{Structure: true})
			if !errors.Is(err, core.ErrDisconnected) || !strings.Contains(err.Error(), want) {
				t.Errorf("the error is %v, want %q", err, want)
			}
		}
	}
}

func TestASpawnWithoutAnIDClosesTheConnection(t *testing.T) {
	session := openScripted(t, `{"type":"applied","count":1}`)
	_, err := session.Apply(t.Context(), []engine.Write{{Op: engine.Spawn, Entity: 1}})
	if !errors.Is(err, core.ErrDisconnected) || !strings.Contains(err.Error(), "did not give its id") {
		t.Errorf("the error is %v", err)
	}
}

func TestEndlessEventsCloseTheConnection(t *testing.T) {
	ours, theirs := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, theirs) }()
	go func() {
		_, err := fmt.Fprintln(theirs, `{"type":"hello","protocol":1}`)
		for err == nil {
			_, err = fmt.Fprintln(theirs, `{"type":"events","events":[{"endsTick":true}]}`)
		}
	}()
	session, err := agent.Open(t.Context(), func(context.Context) (net.Conn, error) { return ours, nil })
	must(t, err)
	err = session.Run(t.Context(), engine.Plan{}, func(*engine.Delta) bool { return false })
	if !errors.Is(err, core.ErrDisconnected) {
		t.Errorf("the error is %v", err)
	}
}

func TestAnAgentsErrorFailsOnePull(t *testing.T) {
	session := openScripted(t, `{"type":"error","error":"world is undefined"}`, scanned("1"))
	if _, err := session.Pull(t.Context(), engine.Subscription{}); fmt.Sprint(err) != "the game's agent failed: world is undefined" {
		t.Errorf("the error is %v", err)
	}
	_, err := session.Pull(t.Context(), engine.Subscription{})
	must(t, err)
}

func TestExportGivesTheGamesOwnTypes(t *testing.T) {
	value := `{"seen":{"$set":["a"]},"bag":{"$map":["gold",1]},"onHit":{"$opaque":"function #1"},"to":{"$entity":"1"}}`
	session := openScripted(t, scanned(value), scanned(strings.Replace(value, "{", `{"late":1,`, 1)))
	var d engine.Delta
	for range 2 {
		var err error
		d, err = session.Pull(t.Context(), engine.Subscription{All: true})
		must(t, err)
	}
	code, _ := codegen.For("ts", session.Describe().Language)([]*schema.Component{{Name: "c", Type: d.Define[0].Type}})
	for _, want := range []string{"Entity = number", "bag: Map<string, number>", "seen: Set<string>", "onHit: unknown", "to: Entity", "late?: number"} {
		if !strings.Contains(code, want) {
			t.Errorf("%s lacks %q", code, want)
		}
	}
}
