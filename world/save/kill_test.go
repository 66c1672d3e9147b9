package save_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/world"
)

const victimVariable = "SAVE_TEST_VICTIM"

// keepSaving is the process that gets killed. It reports how long a save takes, and goes on saving.
func keepSaving(t *testing.T, path string) {
	o := open(t, path)
	start := time.Now()
	o.run("set n += 1; save")
	fmt.Println(time.Since(start))
	for time.Since(start) < time.Minute {
		o.run("set n += 1; save")
	}
}

func TestKilledSaves(t *testing.T) {
	if path := os.Getenv(victimVariable); path != "" {
		keepSaving(t, path)
		return
	}
	// Long text makes writing a good part of each save.
	var lines strings.Builder
	for id := range 20 {
		fmt.Fprintf(&lines, `{"id":%d,"n":0,"text":"%s"}`+"\n", id, strings.Repeat("x", 2000))
	}
	for name, text := range map[string]string{"plain": lines.String(), "ours": saved(t, loaded(t, world.New(), lines.String()))} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const kills = 100
			path := create(t, text)
			for range kills {
				victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledSaves$")
				victim.Env = append(os.Environ(), victimVariable+"="+path)
				out, err := victim.StdoutPipe()
				must(t, err)
				must(t, victim.Start())
				line, _ := bufio.NewReader(out).ReadString('\n')
				took, err := time.ParseDuration(strings.TrimSpace(line))
				must(t, err)
				time.Sleep(rand.N(min(2*took, 20*time.Millisecond) + 1))
				must(t, victim.Process.Kill())
				_ = victim.Wait() // it was killed
				open(t, path).run("assert count(len(text) == 2000) == 20; assert min(n) == max(n) && min(n) > 0")
			}
			caught, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".ecsctl-*.tmp"))
			t.Logf("%d of %d kills came while the new file was being written", len(caught), kills)
			if len(caught) == 0 {
				t.Error("no kill came in the middle of a save")
			}
		})
	}
}
