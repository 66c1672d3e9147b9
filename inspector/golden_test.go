package inspector

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// steadyTimings replaces the only part of a screen that differs from run to run.
func steadyTimings(_ repl.Request, results []repl.Result) {
	for _, result := range results {
		rows, _ := result.(repl.Rows)
		if mean := slices.Index(rows.Columns, "mean_ms"); mean >= 0 {
			for i, row := range rows.Rows {
				if row[mean] != nil {
					row[mean] = float64(i%3+1) / 100
					row[slices.Index(rows.Columns, "worst_ms")] = float64(i+1) / 10
				}
			}
		}
	}
}

func TestGoldenScreens(t *testing.T) {
	const untilHurt = ":watch @player.health.hp<enter>break on @player.health.hp<enter>tick 500<enter><esc>"
	for name, keys := range map[string]string{
		"start":      "",
		"breakpoint": "Chp<enter>" + untilHurt + "6",
		"filter":     "/ai && helth.hp < 5",
		"map":        untilHurt + "72",
		"edit":       "j<enter>jjjjj<enter>15",
		"form":       "3nmana<tab>points<tab>int(0..9)",
		"prompt":     ":select name(self), health.hp, position order by health.hp<enter>find he",
		"archetypes": "3Aj",
		"search":     "<enter>/ma",
		"tree":       ":tick 30<enter><esc>Tai.target<enter>/orc<enter>",
		"hidden":     "2Fpickup<enter>",
		"dots": ":define spark { x: float, y: float }; spawn 300 spark{x: i * cos(i / 20), y: i * sin(i / 20) / 3}<enter><esc>" +
			"2xspark.x<enter>spark.y<enter>",
		"systems":  "5j<enter>",
		"tour":     "!2/door<enter>",
		"table":    ":tick<enter>systems<enter>",
		"scrolled": ":tick<enter>systems<enter><ctrl+t>llll",
		"records":  `:\x<enter>find health && ai limit 2<enter>`,
		"help":     "4?",
	} {
		for _, size := range screenSizes {
			name := fmt.Sprintf("%s-%dx%d", name, size.X, size.Y)
			t.Run(name, func(t *testing.T) {
				j, conn := spyOn(t, pausedRoguelike(t))
				conn.replied = steadyTimings
				j.resize(size.X, size.Y).press(keys)
				lines := strings.Split(j.text(), "\n")
				for i, line := range lines {
					lines[i] = strings.TrimRight(line, " ")
				}
				transcript.Golden(t, filepath.Join("testdata", name+".txt"), strings.Join(lines, "\n")+"\n")
			})
		}
	}
}

// allKeys returns every binding, by where it works.
func allKeys(t *testing.T) []keyGroup {
	j := start(t, dungeon)
	m := j.screen
	groups := m.commonKeys()
	for id := range paneCount {
		groups = append(groups, keyGroup{paneNames[id], m.keysOf(id)})
		if id == entityID {
			groups = append(groups, m.entityKeys())
		}
	}
	for _, mode := range [][2]string{
		{"Typing a filter", "/"}, {"Typing a value", "7a"}, {"Choosing from a list", "1C"},
		{"The schema form", "3n"}, {"Prompt", ":"}, {"Searching the history", ":<ctrl+r>"},
	} {
		groups = append(groups, keyGroup{mode[0], j.press(mode[1]).screen.keys()})
		j.press("<esc>")
	}
	return append(groups, keyGroup{"An open table", j.press("<esc>:components<enter><ctrl+t>").screen.keys()})
}

func TestKeyReference(t *testing.T) {
	const path, heading = "../docs/inspector.md", "\n## Keys\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	text, _, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), heading)
	var b strings.Builder
	b.WriteString(text + heading + "\n`go test ./inspector -update` writes this section from the bindings.\n")
	for _, group := range allKeys(t) {
		fmt.Fprintf(&b, "\n| %s | |\n|---|---|\n", group.title)
		for _, binding := range group.keys {
			fmt.Fprintf(&b, "| `%s` | %s |\n", strings.ReplaceAll(binding.Help().Key, " ", "` `"), binding.Help().Desc)
		}
	}
	transcript.Golden(t, path, b.String())
}

// A pane may give its own meaning to a motion, esc or /, but must hide no other key.
func TestKeysDoNotCollide(t *testing.T) {
	j := start(t, dungeon)
	free := strings.Fields("j k up down esc /")
	for id := range paneCount {
		j.screen.focusPane(id)
		seen := map[string]ui.Binding{}
		for _, b := range j.screen.keys() {
			for _, key := range b.Keys() {
				if first, taken := seen[key]; taken && !slices.Contains(free, key) {
					t.Errorf("in %s, %s is both %q and %q", paneNames[id], key, first.Help().Desc, b.Help().Desc)
				}
				seen[key] = b
			}
		}
	}
}
