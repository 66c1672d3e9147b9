package hostile_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/testutil/hostile"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
)

var (
	commandCount = flag.Int("commands", 800, "the number of commands, for both games together")
	seed         = flag.Uint64("seed", 1, "the seed of the commands")
	maxStall     = flag.Float64("max-stall", 0, "fail if a frame takes longer than this many budgets; 0 only reports")
)

const (
	// commandsPerSession is how many commands a client sends before it leaves, and another comes.
	commandsPerSession = 50
	// minSessions is how many sessions each game gets at least.
	minSessions = 8
	// hang is a wait that only a frozen game reaches.
	hang = time.Minute
)

func TestGamesSurvive(t *testing.T) {
	sockets, err := os.MkdirTemp("", "hostile") //nolint:usetesting // The path of a socket must be short.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(sockets) })
	t.Setenv("ECSCTL_DIR", sockets)

	// Each game gets minSessions sessions. The rest go to whichever is ready, so both end together.
	kinds := []string{"world", "host"}
	var unsent atomic.Int64
	unsent.Store(int64(*commandCount - len(kinds)*minSessions*commandsPerSession))

	for i, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			g := startGame(t, kind)
			generator := hostile.New(*seed*2 + uint64(i))
			for session := 0; session < minSessions || unsent.Add(-commandsPerSession) >= 0; session++ {
				withFeed := session%8 == 1
				g.runSession(generator, withFeed)
			}
			g.summarize()
		})
	}
}

// A form that never parses would be sent to the games, and yet test nothing.
func TestEveryFormOfEveryCommandIsGenerated(t *testing.T) {
	generator := hostile.New(*seed)
	for _, usage := range interp.Usages() {
		var err error
		for range 2000 {
			_, err = interp.Split(message.Request{Text: generator.FromUsage(usage)}, nil, openEmpty)
			if err == nil {
				break
			}
		}
		if err != nil {
			t.Errorf("no command of the form %q parses: %v", usage, err)
		}
	}
}

// openEmpty stands for a file system in which every script is empty.
func openEmpty(from, path string) (message.Source, error) {
	return message.Source{From: from, Path: path, File: path}, nil
}

// game is a child process, with what has been measured of it.
type game struct {
	t       *testing.T
	name    string
	process *exec.Cmd
	stdin   io.Writer
	reports *json.Decoder
	stderr  bytes.Buffer

	last   gameReport
	stalls []stall
	// realStall is the longest frame by the clock.
	realStall time.Duration
	// outcomes counts the commands with each kind of outcome, and spent adds up their time.
	outcomes map[string]int
	spent    map[string]time.Duration
}

// stall is the longest frame during one command.
type stall struct {
	length  time.Duration
	command string
}

func startGame(t *testing.T, kind string) *game {
	args := []string{"-game", kind}
	for _, name := range []string{"entities", "budget", "memory", "cap"} {
		args = append(args, "-"+name, flag.Lookup(name).Value.String())
	}
	g := &game{
		t:        t,
		name:     kind,
		process:  exec.CommandContext(t.Context(), os.Args[0], args...),
		outcomes: map[string]int{},
		spent:    map[string]time.Duration{},
	}
	g.process.Stderr = &g.stderr
	stdin, stdinErr := g.process.StdinPipe()
	stdout, stdoutErr := g.process.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, g.process.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.process.Wait() }) // The test's context has killed the game by now.
	g.stdin = stdin
	g.reports = json.NewDecoder(stdout)
	g.checkAlive("starting")
	return g
}

// runSession attaches a client, which sends its commands and leaves.
func (g *game) runSession(generator *hostile.Generator, withFeed bool) {
	conn, err := remote.Dial(g.t.Context(), g.name, repl.Options{})
	if err != nil {
		g.t.Fatal(err)
	}
	defer conn.Close()
	if withFeed {
		changes, err := remote.Follow(g.t.Context(), g.name, io.Discard)
		if err != nil {
			g.t.Fatal(err)
		}
		defer changes.Close()
		go drain(g.t.Context(), changes)
	}

	for _, command := range hostile.Setup {
		g.send(conn, command)
	}
	for range commandsPerSession {
		start := time.Now()
		outcome := g.send(conn, generator.Command())
		g.outcomes[outcome]++
		g.spent[outcome] += time.Since(start)
	}
}

func drain(ctx context.Context, changes *remote.Feed) {
	for {
		if _, err := changes.Next(ctx); err != nil {
			return
		}
	}
}

// send runs one command, and returns the kind of its outcome. Some commands, such as a long loop,
// let the game run and never end, so the client gives up after a while.
func (g *game) send(conn repl.Conn, command string) (outcome string) {
	ctx, cancel := context.WithTimeout(g.t.Context(), 2**timeBudget)
	defer cancel()
	_, err := conn.Exec(ctx, repl.Request{Text: command})
	g.checkAlive(command)
	g.realStall = max(g.realStall, g.last.RealStall)
	g.stalls = append(g.stalls, stall{g.last.Stall, fmt.Sprintf("%.300q", command)})

	switch {
	case err == nil:
		return "succeeded"
	case errors.Is(err, context.DeadlineExceeded):
		return "were cancelled"
	case strings.Contains(err.Error(), "a bug in ecsctl"), strings.Contains(err.Error(), "internal error"):
		g.t.Errorf("%.500q: %.2000v", command, err)
		return "hit a bug"
	case strings.Contains(err.Error(), "game allows"):
		return "hit a limit"
	}
	return "failed otherwise"
}

// checkAlive fails the test unless the game completes another frame.
func (g *game) checkAlive(after string) {
	killer := time.AfterFunc(hang, func() { _ = g.process.Process.Kill() })
	defer killer.Stop()
	_, err := fmt.Fprintln(g.stdin)
	if err == nil {
		err = g.reports.Decode(&g.last)
	}
	if err != nil {
		exit := g.process.Wait()
		g.t.Fatalf("the game died or froze (%v) after %.500q\n%.3000s", exit, after, &g.stderr)
	}
}

// summarize reports the measurements, and checks them.
func (g *game) summarize() {
	slices.SortFunc(g.stalls, func(a, b stall) int { return cmp.Compare(b.length, a.length) })
	inBudgets := func(s stall) float64 { return float64(s.length) / float64(*timeBudget) }
	peak := int(g.last.PeakBytes >> 20)
	g.t.Logf("worst stall %.2f budgets; peak memory %d MiB; %d frames; commands %v", inBudgets(g.stalls[0]), peak, g.last.Frames, g.outcomes)
	g.t.Logf("longest frame by the clock %v; time spent %v", g.realStall, g.spent)
	for _, s := range g.stalls[:8] {
		g.t.Logf("%.2f budgets: %s", inBudgets(s), s.command)
	}

	if peak > *memoryCap {
		g.t.Errorf("the game took %d MiB", peak)
	}
	tooLong := sort.Search(len(g.stalls), func(i int) bool { return inBudgets(g.stalls[i]) <= *maxStall })
	if *maxStall > 0 && tooLong > 0 {
		g.t.Errorf("%d of %d commands stalled the game for more than %v budgets", tooLong, len(g.stalls), *maxStall)
	}
	if g.outcomes["succeeded"] == 0 || g.outcomes["hit a limit"] == 0 {
		g.t.Error("the commands were too tame or too broken to test anything")
	}
}
