package bevy_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
)

// look runs reads as one refresh of a screen. It returns what each prints, and the age of its data.
func (c client) look(commands ...string) (printed []string, ages []time.Duration) {
	c.Helper()
	var reads []repl.Read
	for _, command := range commands {
		reads = append(reads, repl.Read{Text: command})
	}
	batch, err := c.Conn.(repl.Batcher).Batch(c.Context(), reads)
	if err != nil {
		c.Fatal(err)
	}
	for _, reply := range batch.Replies {
		var out strings.Builder
		printer := &render.Printer{Out: &out, Err: &out}
		for _, result := range reply.Results {
			printer.Print(result)
		}
		if reply.Err != nil {
			fmt.Fprint(&out, reply.Err)
		}
		printed = append(printed, strings.TrimSpace(out.String()))
		ages = append(ages, reply.Age)
	}
	return printed, ages
}

// The replies to queries never change here, so the screen can learn of a change only by asking
// about the entity itself.
func TestFollowing(t *testing.T) {
	const (
		sum  = "print sum(Health.hp)"
		hero = "print [@49v0.Health.hp, components(@49v0)]"
		id   = `"entity":4294967246`
	)
	tape := play(t, "still")
	c := attach(t, tape.Address)
	replaceForHero := func(method, old, replacement string) {
		tape.Rewrite(func(request, response []byte) []byte {
			if bytes.Contains(request, []byte(method)) && bytes.Contains(request, []byte(id)) {
				return bytes.ReplaceAll(response, []byte(old), []byte(replacement))
			}
			return response
		})
	}

	replaceForHero("get_components", `"hp":30`, `"hp":29`)
	eventually(t, func() bool {
		printed, ages := c.look(sum, hero)
		isCurrent := strings.HasPrefix(printed[1], "[29,") && ages[1] == 0
		return isCurrent && ages[0] > 0
	})

	replaceForHero("list_components", `"game::Mood"`, `"game::Enemy"`)
	eventually(t, func() bool {
		printed, _ := c.look(sum, hero)
		return strings.Contains(printed[1], "Enemy") && !strings.Contains(printed[1], "Mood")
	})

	tape.Rewrite(func(request, response []byte) []byte {
		if bytes.Contains(request, []byte(id)) {
			return []byte(`{"error":{"code":-23401,"message":"Entity not found"}}`)
		}
		return response
	})
	eventually(t, func() bool {
		printed, _ := c.look("count", hero)
		return printed[0] == "6"
	})
}

func TestTyping(t *testing.T) {
	c := attach(t, play(t, "still").Address)
	c.do("record Health")
	before, _ := c.look("print tick")
	completion, err := c.Complete(t.Context(), "print @he")
	if err != nil || !slices.Equal(completion.Candidates, []string{"@hero"}) {
		t.Errorf("the completion is %v, %v", completion, err)
	}
	if after, _ := c.look("print tick"); after[0] != before[0] {
		t.Errorf("a completion took a sample, and moved the tick from %s to %s", before[0], after[0])
	}
}
