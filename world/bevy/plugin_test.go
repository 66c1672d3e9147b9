package bevy_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/brp"
	"github.com/ecsctl/ecsctl/internal/engine/enginetest"
	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/bevy"
)

// These tests need the real game, with the plugin.

const (
	// startArena unpauses the virtual time of the game arena.
	startArena = "set Time_Virtual.context.paused = false"
	// arenaFrames is how many frames that game records.
	arenaFrames = "60"
)

func TestPluginConformance(t *testing.T) {
	t.Parallel()
	enginetest.Run(t, func(t *testing.T) engine.Session {
		base, err := brp.Dial(t.Context(), bevytest.StartWithPlugin(t, "standard", quickRate).Address)
		if err != nil {
			t.Fatal(err)
		}
		session, err := base.UsePlugin(t.Context())
		if _, ok := session.(*brp.PluginSession); !ok {
			t.Fatalf("got %T, %v", session, err)
		}
		return session
	})
}

// attachToArena returns a client of the game arena, which is paused at the start of its first real frame.
func attachToArena(t *testing.T) client {
	t.Helper()
	c := attach(t, bevytest.StartWithPlugin(t, "arena", quickRate).Address)
	c.do("tick; " + startArena)
	return c
}

// lineOf returns "FILE:LINE" for the line of arena.rs that has the text.
func lineOf(t *testing.T, text string) string {
	t.Helper()
	source, err := os.ReadFile("testdata/game/src/arena.rs")
	before, _, found := strings.Cut(string(source), text)
	if !found {
		t.Fatalf("arena.rs lacks %q: %v", text, err)
	}
	return "src/arena.rs:" + strconv.Itoa(strings.Count(before, "\n")+1)
}

func (c client) matches(text, pattern string) {
	c.Helper()
	if out := c.do(text); !regexp.MustCompile(pattern).MatchString(out) {
		c.Errorf("%s: want %s in:\n%s", text, pattern, out)
	}
}

func (c client) fails(text, want string) {
	c.Helper()
	if _, err := c.try(text); err == nil || !strings.Contains(err.Error(), want) {
		c.Errorf("%s: got %v, want %q", text, err, want)
	}
}

func TestPluginFindsTheSystemThatHeals(t *testing.T) {
	t.Parallel()
	c := attachToArena(t)
	c.do("break on Health.hp where new > old; resume; wait 60s", "after poison in tick", "@hero Health.hp 980 -> 985")
	c.do("assert @hero.Health.hp == 1000 - 7*2 - 6 + 5 && @hero.Stealth == 6") // The next system has not run.
	c.matches("why @hero.Health.hp limit 1", `poison +Health.hp +980 +985 +`+lineOf(t, "the planted bug"))
	c.matches("why Health.hp", `(?s)attack +true +7 .*poison +true +7 `)
	c.do("at -1 assert @hero.Health.hp == 985")
	c.fails("back", "locals, messages")
}

func TestPluginStepsThroughAFrame(t *testing.T) {
	t.Parallel()
	c := attachToArena(t)
	c.do("step", "integrate in tick", "Tally.fixed_steps 0 -> 1")
	c.do("step", "integrate in tick", "Tally.fixed_steps 1 -> 2")
	c.do("step; step", "attack in tick", "Health.hp 1000 -> 998")
	c.do("step; step", "sneak in tick", "Stealth 0 -> 1")
	c.matches("why @hero.Stealth", `(?m)sneak +Stealth +0 +1$`) // A write that bypasses change detection has no line.
	c.do("step; step", "the commands of kindle in tick", "Spark")
	c.do("changes", "and the commands after it", "spawned Spark")
	c.matches("let spark = entities(Spark)[0]; why spark.Spark", `kindle .*`+lineOf(t, "commands.spawn(Spark"))

	c.do("step attack", "Health.hp 997 -> 995")
	c.do("step kindle; assert count(Spark) == 2")
	c.do("disable attack; disable poison; tick 3; assert @hero.Health.hp == 995")
	c.do("enable attack; tick; assert @hero.Health.hp == 993")
}

func TestPluginBreaksBeforeRealRunsOnly(t *testing.T) {
	t.Parallel()
	c := attachToArena(t)
	c.do("break before kindle; resume; wait 60s; assert Tally.hits == 0")
	c.do("resume; wait 60s; assert Tally.hits == 3") // Its condition has skipped two frames.
	c.do("drop break all; break before integrate; resume; wait 60s; let steps = Tally.fixed_steps")
	c.do("repeat 4 { resume; wait 60s }; assert Tally.fixed_steps == steps + 4")
	c.fails("step run_fixed_main_schedule", "paused inside it")
	c.do("step", "integrate")
}

func TestPluginListsSystems(t *testing.T) {
	t.Parallel()
	c := attachToArena(t)
	c.do("tick 2")
	c.matches("systems", `(?s)integrate .*FixedUpdate.*attack .*Update .*\[Health, Messages_Hit\].*\d\.\d+.*systems all`)
	if out := c.do("systems"); strings.Contains(out, "time_system") {
		t.Errorf("the engine's systems are listed:\n%s", out)
	}
	c.matches("systems all", `time_system .*First.*\d\.\d+`)
	c.do("why Time_Virtual.elapsed", "time_system")
}

// A step starts a history of every type, and the tick before it has one of only some.
func TestPluginShowsAPartlyRecordedPast(t *testing.T) {
	t.Parallel()
	c := attachToArena(t)
	c.do("break on Health.hp where new > old; resume; wait 60s; step")
	c.matches(`at -2 assert components(@hero) == ["Health", "Name"]`, `left out: .*Stealth.* and \d+ of the engine's types`)
	c.matches("record all", `^recording .*Health.* and \d+ of the engine's types$`)
}

func TestSystemsAreListedWithoutThePlugin(t *testing.T) {
	c := attach(t, bevytest.Start(t, "arena", quickRate).Address)
	c.matches("systems", `(?s)integrate +false +on +in FixedUpdate.*count_hits.*attack [^\n]*in Update +\[\] +\[Health, Messages_Hit\]`)
	c.fails("break before attack", "add_plugins(bevy_ecsctl::EcsctlPlugin)")
	c.fails("step attack", "add_plugins(bevy_ecsctl::EcsctlPlugin)")
}

func TestPluginShowsWhatTheGameMadeOfAnEdit(t *testing.T) {
	t.Parallel()
	c := attach(t, bevytest.StartWithPlugin(t, "still", quickRate).Address)
	for _, start := range []string{"resume", "tick"} { // After a tick, every component has a history.
		c.do(start + "; add Velocity to @bat; assert @bat.Transform != nil; remove Velocity, Transform from @bat")
		c.do("spawn 3 a(i); undo; assert count(a) == 0 && count() == 7")
	}
	c.do("assert count(Speaker) == 1; despawn @gem; undo", "Speaker was left out")
	c.do("assert count(Speaker) == 0 && count() == 7")
}

// A screen's reads share requests, and must still see every change.
func TestPluginServesBackgroundReads(t *testing.T) {
	t.Parallel()
	c := attachToArena(t)
	read := func(text string) {
		t.Helper()
		if _, err := c.Exec(t.Context(), repl.Request{Text: text, Background: true}); err != nil {
			t.Fatal(err)
		}
	}
	for range 5 {
		c.do("resume; pause; let hp = @hero.Health.hp; resume")
		eventually(t, func() bool { return c.do("print @hero.Health.hp < hp - 20") == "true" })
		// Both count frames, but Stealth bypasses change detection.
		read("assert @hero.Health.hp < hp && abs(@hero.Stealth - Tally.wounded) <= 1")
	}
}

// trail waits until the game arena has recorded all its frames, and returns the record.
func (c client) trail(t *testing.T) string {
	t.Helper()
	eventually(t, func() bool { return c.do("print len(Trail)") == arenaFrames })
	return c.do(`print join(Trail, "\n")`)
}

func TestPluginLeavesTheOutcomeAlone(t *testing.T) {
	t.Parallel()
	game := bevytest.Start(t, "arena", quickRate)
	undisturbed := attach(t, game.Address)
	undisturbed.do(startArena)
	want := undisturbed.trail(t)
	game.Stop()
	if strconv.Itoa(len(strings.Split(want, "\n"))) != arenaFrames {
		t.Fatalf("the trail is cut short:\n%s", want)
	}

	commands := []string{
		"step", "step", "step", "repeat 7 { step }", "tick", "tick 2", "pause", "resume; pause", "count Spark",
		"break before burn; resume; wait 60s; drop break all",
		"break on Tally.fixed_steps; resume; wait 60s; drop break all",
		"break on Health.hp where new > old; resume; wait 60s; drop break all",
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := attachToArena(t)
			random := rand.New(rand.NewPCG(seed, 20))
			given := 0
			for ; c.do("print len(Trail)") != arenaFrames; given++ {
				c.do(commands[random.IntN(len(commands))])
			}
			if got := c.trail(t); got != want || given < 5 {
				t.Errorf("%d commands gave\n%s\nwant\n%s", given, got, want)
			}
		})
	}
}

func TestPluginHidesAPauseFromTheClock(t *testing.T) {
	t.Parallel()
	const pause = 6 * time.Second // This is longer than the lease, which must have been renewed.
	c := attach(t, bevytest.StartWithPlugin(t, "gauges", usualRate).Address)
	c.do("tick; let before = Gauges")
	time.Sleep(pause)
	c.do("assert Gauges == before")

	// A jump would make one frame as long as the pause. The bound leaves room for a machine that stalls.
	for range 8 {
		c.do("tick")
		for _, clock := range []string{"real_seconds", "virtual_seconds", "fixed_seconds"} {
			c.do(fmt.Sprintf("assert Gauges.%s - before.%[1]s < 2", clock))
		}
		c.do("assert Gauges.real_seconds >= before.real_seconds; let before = Gauges")
	}
	c.do("tick 8; assert Gauges.virtual_seconds > before.virtual_seconds")
}

func TestPluginKeepsATimeStepThatTheGameSetsAfterAPause(t *testing.T) {
	t.Parallel()
	c := attach(t, bevytest.StartWithPlugin(t, "gauges", usualRate).Address)
	c.do("tick; set Gauges.wants_own_step = true")
	time.Sleep(time.Second)
	c.do("tick 8; assert Gauges.frame_seconds == 0.125")
}

func TestProbeSeesThePluginsPause(t *testing.T) {
	t.Parallel()
	address := bevytest.StartWithPlugin(t, "gauges", usualRate).Address
	isPaused := func() bool {
		found, err := bevy.Probe(t.Context(), address)
		if err != nil {
			t.Fatal(err)
		}
		return found.Paused
	}
	if isPaused() {
		t.Error("a game without a client is paused")
	}
	c := attach(t, address)
	c.sample()
	c.do("pause")
	if !isPaused() {
		t.Error("the paused game is running")
	}
	c.do("resume")
	eventually(t, func() bool { return !isPaused() })
}

// post calls a method of a game, as a client other than ecsctl would.
func post(t *testing.T, address, method, params string) {
	t.Helper()
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 0, "method": %q, "params": %s}`, method, params)
	response, err := http.Post("http://"+address, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
}

// runsInParallel reports whether a system of the game gauges runs on a worker thread within some frames.
func (c client) runsInParallel() bool {
	c.Helper()
	return c.do("let runs = Gauges.parallel_runs; repeat 10 { let now = Gauges }; print Gauges.parallel_runs > runs") == "true"
}

func TestPluginFreesTheGameOfALostClient(t *testing.T) {
	t.Parallel()
	game := bevytest.StartWithPlugin(t, "gauges", usualRate)
	first := attach(t, game.Address)
	first.do("pause")
	second := attach(t, game.Address)
	second.fails("step", "another ecsctl is using it")
	second.do("info", "another ecsctl is using it")
	first.do("resume")
	if second.runsInParallel() {
		t.Error("systems ran in parallel while they were traced")
	}
	first.Close()
	first.game.Close()
	eventually(t, second.runsInParallel)

	// This client holds the game, and is never heard from again.
	post(t, game.Address, "ecsctl.open", `{"protocol": 1}`)
	second.do("let before = Gauges.real_seconds; assert Gauges.real_seconds == before")
	eventually(t, second.runsInParallel)
	attach(t, game.Address).do("step", "measure")
}

// BenchmarkPluginOverhead compares frames of 100 systems with and without the plugin, with no client.
func BenchmarkPluginOverhead(b *testing.B) {
	game := os.Getenv(bevytest.Variable)
	if game == "" {
		b.Skip(bevytest.Variable + " does not name the Bevy game")
	}
	var without, with float64
	for b.Loop() {
		out, err := exec.Command(game, "0", "overhead").Output()
		if err != nil {
			b.Fatal(err)
		}
		if _, err := fmt.Sscan(string(out), &without, &with); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(without/1e6, "ms/frame")
	b.ReportMetric(with/without, "x-with-plugin")
}

// BenchmarkPluginBreakpoint measures frames of 100 systems and 10,000 entities, with a client that
// is idle and then with one breakpoint on a component that all of those have.
func BenchmarkPluginBreakpoint(b *testing.B) {
	c := attach(b, bevytest.StartWithPlugin(b, "crowd", 1_000_000).Address)
	frameMS := func() float64 {
		c.do("pause; let before = Frames; resume")
		start := time.Now()
		time.Sleep(3 * time.Second)
		c.do("pause")
		took := time.Since(start)
		frames, err := strconv.ParseFloat(c.do("print Frames - before"), 64)
		if err != nil {
			b.Fatal(err)
		}
		return took.Seconds() * 1000 / frames
	}
	var idle, watching float64
	for b.Loop() {
		idle = frameMS()
		c.do("break on Health.hp where new > old")
		frameMS() // The first run also sends every value.
		watching = frameMS()
		c.do("drop break all")
	}
	b.ReportMetric(idle, "ms/frame-attached")
	b.ReportMetric(watching, "ms/frame-breakpoint")
}
