//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// This file has the instruments of BenchmarkLiveScreen.

const tickLength = time.Second / 60

// crowdVariable may name another build of crowdgame, such as one against an older ecsctl.
const crowdVariable = "ECSCTL_TEST_CROWD"

// crowd is a running crowdgame.
type crowd struct {
	mu sync.Mutex
	// losses has the time that each frame has lost to ecsctl.
	losses []time.Duration
}

func startCrowd(s *sandbox, kind string, entities int) *crowd {
	s.Helper()
	cmd := s.command(filepath.Join("hosts", "crowdgame"), kind, strconv.Itoa(entities))
	if other := os.Getenv(crowdVariable); other != "" {
		cmd.Path = other
		cmd.Err = nil
	} else if err := buildHosts(); err != nil {
		s.Fatal(err)
	}
	return runCrowd(s, cmd)
}

// runCrowd starts a game that is called crowd, and that prints each frame's loss in microseconds.
func runCrowd(s *sandbox, cmd *exec.Cmd) *crowd {
	s.Helper()
	output, err := cmd.StdoutPipe()
	if err != nil {
		s.Fatal(err)
	}
	s.start(cmd)

	g := &crowd{}
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			microseconds, _ := strconv.Atoi(lines.Text())
			g.mu.Lock()
			g.losses = append(g.losses, time.Duration(microseconds)*time.Microsecond)
			g.mu.Unlock()
		}
	}()
	s.await("crowd", "count")
	return g
}

// takeLosses returns the losses of the frames since the last call.
func (g *crowd) takeLosses() []time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	losses := g.losses
	g.losses = nil
	return losses
}

// reportLosses reports the share of the game's time that the frames lost, and the 99th percentile.
func reportLosses(b *testing.B, losses []time.Duration) {
	var total time.Duration
	for _, loss := range losses {
		total += loss
	}
	slices.Sort(losses)
	b.ReportMetric(100*total.Seconds()/(tickLength.Seconds()*float64(len(losses))), "%lost")
	b.ReportMetric(losses[(len(losses)-1)*99/100].Seconds()*1000, "p99-ms")
}

var headerCost = regexp.MustCompile(`cost ([\d.]+)%`)

// reportHeader reports the share that the inspector's header shows, if it shows one.
func reportHeader(b *testing.B, c *console) {
	if match := headerCost.FindStringSubmatch(c.text()); match != nil {
		share, _ := strconv.ParseFloat(match[1], 64)
		b.ReportMetric(share, "%header")
	}
}

// paneText returns the inside of the pane that has a title, or "" if the screen has no such pane.
func paneText(screen, title string) string {
	lines := strings.Split(screen, "\n")
	top := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "╭ "+title) })
	if top < 0 {
		return ""
	}
	before, after, _ := strings.Cut(lines[top], "╭ "+title)
	border, _, _ := strings.Cut(after, "╮")
	left := len([]rune(before))
	right := left + len([]rune("╭ "+title+border))

	var inside strings.Builder
	for _, line := range lines[top+1:] {
		cells := []rune(line)
		if len(cells) <= right || cells[left] != '│' {
			break
		}
		inside.WriteString(string(cells[left+1:right]) + "\n")
	}
	return inside.String()
}

// paneTitles maps the name of a pane's metric to the pane's title.
var paneTitles = map[string]string{
	"list":    "1 Entities",
	"map":     "2 Map",
	"entity":  "4 Entity",
	"systems": "5 Systems",
	"changes": "6 Changes",
	"watches": "7 Watches",
}

// watchPanes counts how often the text of each pane changes, for as long as the benchmark's loop
// runs. An iteration is one tick. It reports the mean number of ticks between changes of each pane,
// and the longest such gap of any.
func watchPanes(b *testing.B, c *console, panes ...string) {
	const samplesPerTick = 2
	shown := map[string]string{}
	changes := map[string]int{}
	changedAt := map[string]time.Time{}
	var worstGap time.Duration
	previous := c.text()
	for _, pane := range panes {
		changedAt[pane] = time.Now()
		shown[pane] = paneText(previous, paneTitles[pane])
	}

	samples := time.Tick(tickLength / samplesPerTick)
	for b.Loop() {
		for range samplesPerTick {
			<-samples
			screen := c.text()
			if screen == previous {
				continue
			}
			previous = screen
			for _, pane := range panes {
				if text := paneText(screen, paneTitles[pane]); text != shown[pane] {
					shown[pane] = text
					changes[pane]++
					worstGap = max(worstGap, time.Since(changedAt[pane]))
					changedAt[pane] = time.Now()
				}
			}
		}
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(inTicks(worstGap), "worst-gap")
	for _, pane := range panes {
		if changes[pane] == 0 {
			b.Fatalf("the pane %s never changed:\n%s", pane, c.text())
		}
		b.ReportMetric(inTicks(b.Elapsed())/float64(changes[pane]), "ticks/"+pane)
	}
}

// ticksUntil presses keys, and returns the number of ticks until the screen is as wanted.
func ticksUntil(c *console, keys string, wanted func(screen string) bool) float64 {
	c.Helper()
	start := time.Now()
	c.press(keys)
	if !poll(func() bool { return wanted(c.text()) }) {
		c.Fatalf("the keys %q had no effect:\n%s", keys, c.text())
	}
	return inTicks(time.Since(start))
}

// showing returns a test of whether a screen has some text, and is no longer waiting for a read.
func showing(text string) func(screen string) bool {
	return func(screen string) bool {
		return strings.Contains(screen, text) && !strings.Contains(screen, "reading…")
	}
}

func inTicks(d time.Duration) float64 { return d.Seconds() / tickLength.Seconds() }
