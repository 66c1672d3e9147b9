//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// BenchmarkLiveAgent is like BenchmarkLiveScreen, for a game in Node. ECSCTL_TEST_JS must name the
// built folder agents/js. %lost counts all the processor time that Node uses outside the game's system.
func BenchmarkLiveAgent(b *testing.B) {
	for _, adapter := range []string{"maps", "bitecs", "koota", "miniplex"} {
		for _, entities := range []int{smallCrowd, 10_000} {
			b.Run(adapter+"/"+strconv.Itoa(entities), func(b *testing.B) { benchmarkAgent(b, adapter, entities, false) })
		}
	}
	b.Run("maps/watch", func(b *testing.B) { benchmarkAgent(b, "maps", smallCrowd, true) })
}

func benchmarkAgent(b *testing.B, adapter string, entities int, withWatch bool) {
	folder := os.Getenv("ECSCTL_TEST_JS")
	if folder == "" {
		b.Skip("it needs Node: run npm ci and npm run build in agents/js, and set ECSCTL_TEST_JS to that folder")
	}
	s := newSandbox(b)
	game := runCrowd(s, exec.Command("node", filepath.Join(folder, "dist/test/crowd.js"), strconv.Itoa(entities), adapter))
	c := openConsole(b, s.command("ecsctl", "attach", "crowd"))
	c.sees("running", "▾ position").press(addColumn).sees("position.x  components")
	panes := []string{"entity", "list"}
	if entities == smallCrowd {
		panes = append(panes, "map") // A larger world has a map only while that pane has the focus.
	}
	if withWatch {
		c.press(":watch @1.position.x\r").sees("watch 1").press("\x1b")
		panes = append(panes, "watches")
	}
	time.Sleep(settleTime)

	game.takeLosses()
	watchPanes(b, c, panes...)
	reportLosses(b, game.takeLosses())
}
