//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"
)

// warmUpTime lets Node compile the agent's code before a measurement.
const warmUpTime = 3 * time.Second

// BenchmarkLiveAgent is like BenchmarkLiveScreen, for a game in Node. ECSCTL_TEST_JS must name the
// built folder agents/js. %lost counts all the processor time that Node uses outside the game's system,
// less what it uses there with no client.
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
	idle := idleLoss(game)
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
	time.Sleep(warmUpTime)

	game.takeLosses()
	watchPanes(b, c, panes...)
	losses := game.takeLosses()
	for i := range losses {
		losses[i] -= idle
	}
	reportLosses(b, losses)
}

// idleLoss returns the median loss of a frame while no client is attached.
func idleLoss(game *crowd) time.Duration {
	game.takeLosses()
	time.Sleep(settleTime)
	losses := game.takeLosses()
	slices.Sort(losses)
	return losses[len(losses)/2]
}
