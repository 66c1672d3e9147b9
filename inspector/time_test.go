package inspector

import (
	"slices"
	"testing"
	"time"
)

func TestSteppingMarksWhatChanged(t *testing.T) {
	j := start(t, dungeon).sees("paused", "tick 0", "next heal")
	j.press("s").sees("next drift", "heal in tick 1: 1 entity changed", "@door health.hp 12 → 14")
	j.press("jj").sees("hp 14 was 12") // an entity that was not on the screen has its changes marked too
	j.press("t").sees("tick 1").press("t").sees("tick 2", "hp 16 was 14")
	j.press("bb").sees("tick 1", "hp 14").press("r").sees("tick 0", "hp 12 was 14")
	j.press("r").sees("› rewind", "history")
	j.press("p").sees("running").press("p").sees("paused")
}

func TestRunningWorldRefreshes(t *testing.T) {
	j := start(t, dungeon).press("jj6p")
	tick := func() {
		if err := j.world.Tick(time.Second / 60); err != nil {
			t.Fatal(err)
		}
		j.wait()
	}
	tick()
	j.sees("running", "tick 1", "hp 14 was 12", "since tick 0")
	for range recentTicks {
		tick()
	}
	j.sees("tick 61", "hp 20", "since tick 1", "@door health.hp 14 → 20").seesNo("was")
}

func TestWhy(t *testing.T) {
	j := start(t, dungeon).press("jjtt<enter>").moveDownTo("hp").press("+w")
	j.sees("why @door.health.hp", "edit: set @door.health.hp += 1", "16 17", "2 heal health.hp 14 16", "1 heal health.hp 12 14")
	j.press("<esc>6w").sees("why @door.health.hp").press("q1gw").sees("why @hero")
}

func TestBreakpointJumpsToItsEntity(t *testing.T) {
	j := start(t, dungeon+"spawn 100 position\nspawn @troll health{hp: 1} regenerate").
		press("G<enter>").moveDownTo("hp")
	j.press("B").sees("● break on @troll.health.hp", "0 hits").press("1gp").cursorOn("hero")
	if err := j.world.Tick(time.Second / 60); err != nil {
		t.Fatal(err)
	}
	j.wait().cursorOn("troll").sees("stopped", "@troll @105", "hp 2 was 1", "heal in tick 1", "breakpoint 1")
	j.press("g").wait().cursorOn("hero") // a stop selects its entity only once
	j.press("7").sees("1 hit").press("d").seesNo("● break")
	j.press("Bhealth.hp == 5<enter>:tick 100<enter>").sees("@troll @105", "hp 5 was 4")
}

func TestSystems(t *testing.T) {
	j := start(t, dungeon).press("5").cursorOn("▶ heal")
	j.press("<enter>").sees("writes health").worldHas("@door.health.hp", "12").press("<esc>")
	j.press("S").worldHas("@door.health.hp", "14").worldHas("tick", "0").sees("heal ━", "› step heal")
	j.press(" ").cursorOn("heal off").press("t").worldHas("@door.health.hp", "14")
	j.press("5 ").sees("› enable heal").press("i").sees("reads", "regenerate", "writes health").press("<esc>")
	j.press("jB:tick 5<enter><esc>5").sees("stopped", "next drift")
	j.otherClientRuns("system first before heal { print 1 }").cursorOn("drift")
}

func TestChangesLeadToTheirEntity(t *testing.T) {
	j := start(t, dungeon+`system breed { spawn blocks; remove blocks from @orc; add blocks to @hero; set weather.wind += 1 }`)
	j.press("tz6").sees("spawned").sees("@hero +blocks", "@orc -blocks", "weather.wind 0.5 → 1.5")
	j.moveDownTo("@door").
		press("B").sees("break on @door.health.hp").
		press("<enter>").sees("@door @3").
		press("<esc><esc>").cursorOn("@door health.hp")
}

func TestTimeline(t *testing.T) {
	j := start(t, dungeon).press("9h").sees("history holds no earlier tick")
	j.press("<esc>jj:tick 30; step; resume<enter><esc>9hh").sees("PAST tick 29", "running")
	j.press("HHhhhhhhh").sees("PAST tick 2", "hp 16 was 14", "tick 2: ", "@door health.hp 14 → 16").worldHas("tick", "30")
	j.press("<esc>D").sees("this is the past, which cannot be changed")
	j.press("/health.hp == 16<enter>").sees("door").press(".").sees("PAST tick 3").seesNo("hp 16 was 14")
	j.press(",$").seesNo("PAST").worldHas("tick", "30")
	j.press("9HHHl").sees("PAST tick 2").press("R").sees("› rewind to 2").seesNo("PAST")
	j.worldHas("tick", "2").worldHas("@door.health.hp", "16")
	j.click("━").sees("PAST tick 0").worldHas("tick", "2")
}

func TestTimelineStepsBySystemRun(t *testing.T) {
	j := start(t, dungeon).press("jj:tick 3<enter><esc>{").sees("PAST in tick 3, after heal", "hp 18 was 16")
	j.press("{").sees("PAST tick 2", "hp 16 was 14").press("}").sees("after heal").press("}").seesNo("PAST")
	j.press("{{{9R").sees("next drift", "› rewind to 2 step 1").worldHas("@door.health.hp", "16")
}

func TestTimelineMarks(t *testing.T) {
	j := start(t, dungeon).press("jj<enter>").moveDownTo("hp")
	j.press(":tick 10; set @hero.health.hp = 1; break when tick == 20; tick 30; tick 9<enter><esc>9").sees("•").sees("◆").sees("━■━")
}

func TestTimelineGoesToMarksAndTicks(t *testing.T) {
	j := start(t, dungeon).press(":tick 10; set @hero.health.hp = 1; break when tick == 20; tick 30; tick 9<enter><esc>").sees("◆", "■━")
	j.press("9N").sees("PAST tick 20").press("N").sees("PAST tick 10").press("n").sees("PAST tick 20")
	j.press("n").sees("no more marks")
	j.press("T99<enter>").sees("want a tick from 0 to 29").press("<ctrl+u>7<enter>").sees("PAST tick 7")
}

func TestThePastFollowsAnotherClientsRewind(t *testing.T) {
	j := start(t, dungeon).press("jj:tick 4<enter><esc>,,").sees("PAST tick 2", "hp 16")
	j.otherClientRuns("rewind to 0; set @door.health.hp = 1; tick 4").sees("PAST tick 2", "hp 5")
}

func TestWatchesShowThePast(t *testing.T) {
	j := start(t, dungeon).press(":watch @door.health.hp; tick 3<enter><esc>7").sees("@door.health.hp 18")
	j.press(",,").sees("@door.health.hp 14").press("$").sees("@door.health.hp 18")
}

func TestADeadEntitySaysWhenItsValuesAreFrom(t *testing.T) {
	j := start(t, dungeon).press("jj<enter>:tick 3; despawn @door<enter><esc>,,").sees("PAST tick 1", "hp 14")
	j.press("$").sees("is dead", "hp 14", "as it was at tick 1")
}

func TestWhyTellsTwoRunsOfASystemApart(t *testing.T) {
	j := start(t, dungeon).press("jj:tick; step heal; step heal; tick<enter><esc><enter>").moveDownTo("hp")
	j.press("wjj<enter>").sees("PAST in tick 1, after heal", "hp 16 was 14")
}

func TestChangesGoesToTheTick(t *testing.T) {
	j := start(t, dungeon).press(":tick 9; resume<enter><esc>6").moveDownTo("@door")
	j.press("<enter>").sees("PAST tick 4", "@door @3", "hp 20 was 18")
}

func TestWhyGoesToTheMoment(t *testing.T) {
	j := start(t, dungeon).press("jj:tick 9<enter><esc><enter>").moveDownTo("hp")
	j.press("wj<enter>").sees("PAST in tick 3, after heal", "hp 18 was 16")
}

func TestWatches(t *testing.T) {
	j := start(t, dungeon).press("jj<enter>").moveDownTo("hp").press("W:tick 5<enter><esc>7")
	j.sees("@door.health.hp 20", "██", "min 14, max 20")
	j.press("asum(helth.hp)<enter>").sees("did you mean health?").
		press("<ctrl+u>sum(health.hp)<enter>").sees("sum(health.hp) 53")
	j.press("d").seesNo("@door.health.hp 20").cursorOn("sum(health.hp)")
}

func TestPlot(t *testing.T) {
	for _, c := range []struct {
		samples       []any
		width, height int
		want          []string
	}{
		{[]any{int64(0), int64(7), nil, 3.0}, 9, 1, []string{"▁█ ▄"}},
		{[]any{0.0, 15.0, 8.0}, 9, 2, []string{" █▁", "▁██"}},
		{[]any{0.0, 0.0, 0.0, 14.0, 14.0, 14.0}, 3, 1, []string{"▁▅█"}},
		{[]any{false, true, "text"}, 9, 1, []string{"▁█ "}},
		{[]any{5.0, 5.0}, 9, 1, []string{"▄▄"}},
		{[]any{-1.7e308, 1.7e308}, 9, 1, []string{"▁█"}},
	} {
		if got := plot(c.samples, c.width, c.height); !slices.Equal(got, c.want) {
			t.Errorf("plot(%v) = %q, want %q", c.samples, got, c.want)
		}
	}
}

func TestTheHeaderNamesTheTickUnderWay(t *testing.T) {
	j := start(t, dungeon).press("tt").sees("paused tick 2 next heal")
	j.press("s").sees("paused in tick 3 next drift", "heal in tick 3")
	j.press(",").sees("now ■ paused 3")
}
