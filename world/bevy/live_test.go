package bevy_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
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

// These tests need the real game.

const (
	usualRate = 60
	quickRate = 2000
)

func TestConformance(t *testing.T) {
	t.Parallel()
	enginetest.Run(t, func(t *testing.T) engine.Session {
		session, err := brp.Dial(t.Context(), bevytest.Start(t, "standard", quickRate).Address)
		if err != nil {
			t.Fatal(err)
		}
		return session
	})
}

// framesOf returns how many frames a command takes, including two to read the frame count afterwards.
func (c client) framesOf(command string) int {
	c.Helper()
	out := c.do("let before = Frames\n" + command + "\nprint Frames - before")
	frames, err := strconv.Atoi(out[strings.LastIndex(out, "\n")+1:])
	if err != nil {
		c.Fatal(err)
	}
	return frames
}

// A game serves at least 16 requests a frame. The bound leaves room for a test machine that stalls.
func TestBulkEditsShareFrames(t *testing.T) {
	c := attach(t, bevytest.Start(t, "", 30).Address)
	for _, step := range [][2]string{
		{"spawn 1000 a(i)", "assert count(a) == 1000 && sum(a) == 499500"},
		{"set a += 1 where a", "assert sum(a) == 500500"},
		{"despawn where a", "assert count(a) == 0"},
		{"undo", "assert sum(a) == 500500"},
	} {
		frames := c.framesOf(step[0])
		t.Logf("%s: %d frames", step[0], frames)
		if frames > 300 {
			t.Errorf("%s took %d frames", step[0], frames)
		}
		c.do(step[1])
	}
	c.do("assert count(!Name && !Spark && !a) == 0") // No entity that was spawned in advance is left over.
}

func BenchmarkBulkEdit(b *testing.B) {
	c := attach(b, bevytest.Start(b, "", usualRate).Address)
	c.do("spawn 1000 Health{hp: i}")
	var bulk, single, idle int
	var took time.Duration
	for b.Loop() {
		start := time.Now()
		bulk += c.framesOf("set Health.hp += 1 where Health")
		middle := time.Now()
		idle += c.framesOf("")
		took += middle.Sub(start) - time.Since(middle)
		single += c.framesOf("set @hero.Health.hp += 1")
	}
	b.ReportMetric(float64(took.Milliseconds())/float64(b.N), "ms/1000")
	b.ReportMetric(float64(bulk-idle)/float64(b.N), "frames/1000")
	b.ReportMetric(float64(single-idle)/float64(b.N), "frames/1")
}

func TestEditsOfTheDying(t *testing.T) {
	c := attach(t, bevytest.Start(t, "", usualRate).Address)
	for range 200 {
		if strings.Contains(c.do("set Transform.scale.x = 2 where Spark"), "died before the edit reached the game") {
			c.do("undo; despawn where Spark; assert count(!Transform && !Name) == 0")
			return
		}
	}
	t.Error("no spark died during an edit")
}

// A component that comes into use is found by listing its entities if they are few, and by a query otherwise.
func TestComponentsComeIntoUse(t *testing.T) {
	game := bevytest.Start(t, "still", quickRate)
	c, other := attach(t, game.Address), attach(t, game.Address)
	for _, test := range [][2]string{{"spawn 3 a", `(?m)^a +3 `}, {"spawn 500 b", `(?m)^b +500 `}, {"add c to @ghost", `(?m)^c +1 `}} {
		other.do(test[0])
		if !regexp.MustCompile(test[1]).MatchString(c.do("components")) {
			t.Errorf("components missed %s", test[0])
		}
	}
}

func TestPauseStopsVirtualTime(t *testing.T) {
	game := bevytest.Start(t, "", usualRate)
	c, other := attach(t, game.Address), attach(t, game.Address)
	c.do("pause", "virtual time")
	c.do("count; let x = @orc.Transform.translation.x; let before = Frames; count")
	c.do("assert @orc.Transform.translation.x == x && Frames > before")
	if status, err := other.Status(t.Context()); err != nil || !status.Paused {
		t.Errorf("another client sees %+v, %v", status, err)
	}
	c.do("resume; count; assert @orc.Transform.translation.x > x; pause")
	c.Close()
	other.do("assert !Time_Virtual.context.paused")
}

func TestBreakpointsAreSampled(t *testing.T) {
	c := attach(t, bevytest.Start(t, "", usualRate).Address)
	c.sample()
	c.do("watch @orc.Transform.translation.x", "sampled")
	c.do("pause; set @orc.Transform.translation.x = 0; break when @orc.Transform.translation.x > 0.3; resume", "sampled")
	eventually(t, func() bool { // Status takes no sample, so only the sampler can hit the breakpoint.
		status, err := c.Status(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return status.Stop != nil
	})
	c.do("wait 1s", "breakpoint 1", "after sample in tick")
	c.do("assert Time_Virtual.context.paused && @orc.Transform.translation.x > 0.3")
	c.do("changes limit 1000", "(sampled)", "Transform.translation.x")
	if out := c.do("watches"); !regexp.MustCompile(`\[[\d., ]+\]`).MatchString(out) {
		t.Errorf("the watch has no samples:\n%s", out)
	}
}

func TestAnotherRunIsAnotherGame(t *testing.T) {
	game := bevytest.Start(t, "still", usualRate)
	stopped, restarted := attach(t, game.Address), attach(t, game.Address)
	restarted.do("set @hero.Health.hp = 1; set Time_Virtual.context.relative_speed = 20; repeat 20 { count }")
	game.Stop()
	if _, err := stopped.try("count"); !errors.Is(err, repl.ErrDisconnected) {
		t.Errorf("a game that has ended gave %v", err)
	}
	game.Start()
	for _, c := range []client{stopped, restarted} {
		if _, err := c.try("undo"); !errors.Is(err, repl.ErrDisconnected) {
			t.Errorf("undo in a new run gave %v", err)
		}
	}
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	polls, deadline := time.Tick(10*time.Millisecond), time.After(time.Minute)
	for !done() {
		select {
		case <-polls:
		case <-deadline:
			t.Fatal("it never happened")
		}
	}
}

func TestTheEndOfTheGameIsNoticedUnasked(t *testing.T) {
	game := bevytest.Start(t, "still", usualRate)
	c := attach(t, game.Address)
	game.Stop()
	eventually(t, func() bool { return bevy.Lost(c.game) })
}

func TestWhatWouldHarmTheGame(t *testing.T) {
	c := attach(t, bevytest.Start(t, "", usualRate).Address)
	for command, want := range map[string]string{
		"set DefaultQueryFilters.disabling = [99999999999]":    "bookkeeping",
		"atomic { add Velocity to @bat; set @sword.Even = 3 }": "required ones",
		"add Health Even(3) to @ghost":                         "Even to",
	} {
		if _, err := c.try(command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
	c.do("set Time_Fixed = {}; set Time_Virtual = {}; let before = Frames; assert Frames > before && Time_Fixed.context.timestep.nanos > 0")
}

func TestUndoOfADespawnBringsBackAllItCan(t *testing.T) {
	c := attach(t, bevytest.Start(t, "still", quickRate).Address)
	c.do("despawn where Enemy; undo; assert count(Enemy) == 2", "Even was left out")
	c.do("atomic { remove ChildOf from @gem; despawn @sword }; undo; assert @gem.ChildOf == @sword")
	c.do("spawn @a Health; set @a.Health.hp = 4; despawn @a; undo; undo; assert @a.Health.hp == 0; undo; assert !alive(@a)")
}

// grammar makes commands. A word in capitals stands for one of its choices.
var grammar = map[string][]string{
	"COMMAND": {
		"set ENTITY.PLACE = VALUE", "set ENTITY.NUMBER = DIGIT", "set NUMBER += DIGIT where COND", "set PLACE = VALUE where COND",
		"add LITERAL to ENTITY", "add LITERAL where COND", "add TYPE(VALUE) to ENTITY", "add ChildOf(ENTITY) to ENTITY", "add ChildOf(ENTITY) where COND",
		"remove TYPE from ENTITY", "remove TYPE where Spark", "spawn LITERAL LITERAL", "spawn DIGIT LITERAL", "spawn like ENTITY", "ensure NAME LITERAL LITERAL",
		"despawn ENTITY", "despawn where !Name && COND", "name ENTITY NAME", "set RESOURCE = VALUE", "undo", "undo", "redo",
		"atomic { COMMAND; COMMAND }", "find COND", "show ENTITY", "select PLACE where COND", "count COND", "OTHER",
	},
	"OTHER": {"pause", "resume", "step", "tick", "back", "components", "resources", "save", "define extra { n: int }", "drop component TYPE force",
		"record TYPE", "drop record all", "changes", "why ENTITY", "system s { despawn ENTITY }", "resume", "step SYSTEM", "disable SYSTEM",
		"enable SYSTEM", "systems", "break on NUMBER", "break before SYSTEM", "drop break all", "at -1 count COND"},
	"SYSTEM": {"travel", "sparkle", "time_system", "run_fixed_main_schedule", "populate"},
	"ENTITY": {"NAME", "NAME", "spawned", "entities(COND)[0]", "entities(COND)[-1]", "entities(Spark)[0]", "@DIGITv0", "@4294967295v0"},
	"NAME":   {"@hero", "@sword", "@gem", "@orc", "@bat", "@ghost", `@"Main Camera"`},
	"COND":   {"TYPE", "TYPE", "Spark", "Name", "TYPE && !TYPE", "NUMBER < DIGIT"},
	"TYPE": {"Health", "Transform", "Velocity", "Enemy", "Mood", "Bag", "Cooldown", "Plan", "Team", "Sight", "Even", "Loot", "Echo", "Secret", "Speaker",
		"Spark", "ChildOf", "Children", "Name", "Disabled", "GlobalTransform", "extra"},
	"LITERAL": {"TYPE", "TYPE", "Health{hp: DIGIT}", "Team(DIGIT)", "Even(DIGIT)", "Spark{life: DIGIT}", "Velocity{x: VALUE}", `Bag{mark: "m", owner: ENTITY}`,
		"Mood({Chase: ENTITY})", "Plan{steps: [{goal: VALUE}]}", "Echo({volume: DIGIT})", "Loot({goldCoins: VALUE})"},
	"NUMBER":   {"Health.hp", "Health.max", "Transform.translation.x", "Transform.rotation.w", "Team", "Even", "Spark.life", "Sight.near", "Bag.slots[1]"},
	"PLACE":    {"NUMBER", "TYPE", "Bag.items", "Bag.weapon", "Bag.mark", "Bag.keys", "Bag.floors[3]", "Plan.steps", "Cooldown.duration.nanos", "Echo.voice"},
	"RESOURCE": {"Rules.gravity.x", "Rules.waves", "Rules.boss", "Victory", "score", "Time_Virtual.context.relative_speed", "Time_Virtual.wrap_period.secs", "Time_Fixed.context.timestep.nanos"},
	"VALUE":    {"DIGIT", "DIGIT", "-1", "0.5", "1e300", "sqrt(-1)", "nil", "true", `"Idle"`, `""`, `"\xff"`, "[]", "[DIGIT, DIGIT]", "[{}]", "{}", "{hp: DIGIT}", "{damage: DIGIT}", "ENTITY"},
	"DIGIT":    {"0", "1", "2", "3", "8"},
}

var symbol = regexp.MustCompile(`[A-Z]{4,}`)

func expand(random *rand.Rand, text string) string {
	return symbol.ReplaceAllStringFunc(text, func(word string) string {
		return expand(random, grammar[word][random.IntN(len(grammar[word]))])
	})
}

func TestRandomCommandsLeaveTheGameRunning(t *testing.T) {
	t.Parallel()
	sendRandomCommands(t, bevytest.Start(t, "", 500))
}

func TestPluginSurvivesRandomCommands(t *testing.T) {
	t.Parallel()
	sendRandomCommands(t, bevytest.StartWithPlugin(t, "", 500))
}

// sendRandomCommands sends 2,000 commands to a game, which must still run afterwards.
func sendRandomCommands(t *testing.T, game *bevytest.Game) {
	const commands = 2000
	c := attach(t, game.Address)
	c.sample()
	random, failed, edits := rand.New(rand.NewPCG(8, 2000)), 0, 0
	for i := range commands {
		command := expand(random, "COMMAND")
		switch out, err := c.try(command); {
		case errors.Is(err, repl.ErrDisconnected), strings.Contains(fmt.Sprint(err), "a bug in ecsctl"):
			t.Fatalf("command %d, %s: %v", i, command, err)
		case err != nil:
			failed++
		case regexp.MustCompile(`^(changed|spawned|despawned) [1-9]|^(un|re)did`).MatchString(out):
			edits++
		}
	}
	t.Logf("%d commands failed, and %d changed the game", failed, edits)
	if failed < commands/10 || edits < commands/10 {
		t.Error("that is too few of either to show anything")
	}
	_, _ = c.try("drop break all") // There may be none.
	c.do("resume; let before = Frames")
	eventually(t, func() bool { return c.do("print Frames > before") == "true" })
}
