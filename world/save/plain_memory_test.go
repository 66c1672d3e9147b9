package save_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// joinLines returns a line for each of n ids, separated by commas. The id is the format's argument.
func joinLines(n int, format string) string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, 100_000+i)
	}
	return strings.Join(lines, ",\n")
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second collection empties the pools.
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// The command's peak stays below 8 times the file's size if the live data stays below 6 times.
func TestPlainJSONTakesLittleMemory(t *testing.T) {
	const entities = 30_000
	for layout, text := range map[string]string{
		"rows": "[" + joinLines(entities, `{"id":%d,"position":{"x":123.45,"y":678.91},"health":{"hp":50,"max":100}}`) + "]",
		"stores": `{"stores":{"position":{` + joinLines(entities, `"%d":{"x":123.45,"y":678.91}`) +
			`},"health":{` + joinLines(entities, `"%d":{"hp":50,"max":100}`) + "}}}",
	} {
		path := create(t, text)
		before := liveHeap()
		w := world.New()
		if err := save.LoadFile(w, path); err != nil {
			t.Fatal(err)
		}
		if ratio := (liveHeap() - before) / float64(len(text)); ratio > 6 {
			t.Errorf("%s: the open file takes %.1f times its size", layout, ratio)
		}
		runtime.KeepAlive(w)
	}
}
