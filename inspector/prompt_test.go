package inspector

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

func TestPromptRunsCommands(t *testing.T) {
	j := start(t, dungeon).
		press(":set @hero.health.hp = 4<enter>").sees("hp 4 was 30").
		sees("› set @hero.health.hp = 4", "changed 1 entity")
	j.press("count helth<enter>").sees("did you mean health?", "count helth", "^^^^^")
	j.press("spawn 500 blocks; find blocks<enter>").sees("(100 of 502 rows)").press("<pgup>").sees("more ↓")
	j.press("<esc>").cursorOn("hero").press(":<ctrl+d>").cursorOn("hero")
	j.press(":step<enter><enter><enter>").worldHas("@door.health.hp", "16")
	j.press("count<enter><enter>").worldHas("@door.health.hp", "16")
}

func TestPromptCompletes(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("my scripts", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("my scripts/grow.ecs", []byte("spawn @sprout"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", "my scripts")
	t.Setenv("USERPROFILE", "my scripts")
	j := start(t, dungeon).press(":")
	for typed, want := range map[string]string{
		"desp<tab>":                  "despawn",
		"find reg<tab>.<tab>":        "find regenerate.perTurn",
		"source ~/<tab>":             "source ~/grow.ecs",
		"remove p<tab>":              "remove position",
		"remove ai from se<tab>":     "remove ai from self",
		"show @d<tab>":               "show @door",
		`find ai.kind == <tab><tab>`: `find ai.kind == "chase"`,
		"step <tab><tab><shift+tab>": "step heal",
		"count b && ai<ctrl+a><right><right><right><right><right><right><right>l<tab>": "count blocks && ai",
	} {
		j.press(typed).sees("› " + want + "\n").press("<ctrl+c>")
	}
	j.press("find health.").sees("hp max").press("<ctrl+c>")
	j.press("source m<tab><tab>").sees(`› source "my scripts/grow.ecs"`).
		press("<enter>").worldHas("alive(@sprout)", "true")
}

func TestPromptTakesSeveralLines(t *testing.T) {
	j := start(t, dungeon).
		press(":repeat 2 {<enter>spawn blocks<enter>").sees("› repeat 2 {", "· spawn blocks").worldHas("count()", "4")
	j.press("}<up><end> regenerate<down><enter>").worldHas("count(regenerate)", "3")
	j.press("spawn<alt+enter>spawn<enter>").worldHas("count()", "8").press("<esc>")
	j.send(tea.PasteMsg{Content: "spawn @a\r\nspawn @b\r\n"})
	j.sees("› spawn @a", "· spawn @b").worldHas("count()", "8").press("<enter>").worldHas("count()", "10")
}

func TestPromptHistory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "history")
	t.Setenv("ECSCTL_HISTORY", path)
	start(t, dungeon).press(":print 10<enter>print [20,<enter>21]<enter>count ai<enter>")
	if info, err := os.Stat(path); err != nil || (info.Mode().Perm() != 0o600 && runtime.GOOS != "windows") {
		t.Fatalf("the history file is %v: %v", info, err)
	}
	j := start(t, dungeon).
		press(":draft<up>").sees("› count ai").
		press("<up>").sees("› print [20,", "· 21]").
		press("<down><down>").sees("› draft")
	j.press("<ctrl+r>PRI").sees("search: PRI print [20, 21]").
		press("<ctrl+r>").sees("search: PRI print 10").
		press("<esc>").sees("› draft")
	j.press("<ctrl+r>zz").sees("no match").press("<backspace><backspace>21<enter>").sees("[20, 21]")
}

func TestPromptShowsProgressAndCancels(t *testing.T) {
	j := start(t, dungeon).press(":tick 1000000000")
	_, command := j.screen.Update(parseKeys("<enter>")[0])
	done := make(chan tea.Msg)
	go func() { done <- command() }()
	for !strings.Contains(j.wait().text(), ", at tick") {
		runtime.Gosched()
	}
	j.sees("running for", "ctrl+c cancels").press("spawn @queued<enter><ctrl+c>")
	j.send((<-done).(ui.Then))
	j.sees("cancelled").worldHas("count()", "4").press("count<enter>").sees("› count", "4")
}

func TestThePromptSaysThatItRunsInThePresent(t *testing.T) {
	const notice = "commands run in the present"
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(dungeon).press(":tick 3<enter>").seesNo(notice)
		j.press("<esc>,:").sees(notice + "; to read the past, start with: at 2")
	})
}
