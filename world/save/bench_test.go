package save_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// document is a world file for encoding/json, with its components as C.
type document[C any] struct {
	Format     string `json:"format"`
	Version    int    `json:"version"`
	Components any    `json:"components"`
	Entities   []struct {
		ID         string `json:"id"`
		Components C      `json:"components"`
	} `json:"entities"`
}

// staticComponents is what encoding/json could use if it knew the schema beforehand, as ecsctl does not.
type staticComponents struct {
	AI       *benchworld.AI       `json:"ai,omitempty"`
	Health   *benchworld.Health   `json:"health,omitempty"`
	Position *benchworld.Position `json:"position,omitempty"`
	Velocity *benchworld.Velocity `json:"velocity,omitempty"`
}

// benchFile is the standard world, saved by the command and loaded as ecsctl opens a target.
type benchFile struct {
	tb    testing.TB
	shell *repl.Shell
	path  string
	size  float64 // of the world, in bytes
}

func newBenchFile(tb testing.TB, entities int) *benchFile {
	tb.Helper()
	before := memStats().HeapAlloc
	w := benchworld.World(entities, 0)
	f := &benchFile{tb: tb, size: float64(memStats().HeapAlloc - before), path: filepath.Join(tb.TempDir(), "world.json")}
	f.shell = &repl.Shell{Conn: transcript.Open(tb, w, repl.Options{})}
	f.overwrite()
	return f
}

func (f *benchFile) overwrite() {
	must(f.tb, f.shell.Run(f.tb.Context(), "save "+strconv.Quote(f.path), func(repl.Result) {}))
}

func (f *benchFile) save() {
	must(f.tb, os.Remove(f.path))
	f.overwrite()
}

func (f *benchFile) load() { must(f.tb, save.LoadFile(world.New(world.KeepHistory()), f.path)) }

func memStats() (stats runtime.MemStats) {
	runtime.GC()
	runtime.GC() // pools take two
	runtime.ReadMemStats(&stats)
	return stats
}

// allocatedWorlds returns the bytes that work allocates, as a multiple of the size of the world.
// That total bounds the peak memory, whenever the garbage collector runs.
func (f *benchFile) allocatedWorlds(work func()) float64 {
	before := memStats().TotalAlloc
	work()
	return float64(memStats().TotalAlloc-before) / f.size
}

// stdlibBaseline returns a save and a load by encoding/json. The save starts from a finished document.
func stdlibBaseline[C any](f *benchFile) (write, read func()) {
	decode := func() (doc document[C]) {
		data, err := os.ReadFile(f.path)
		must(f.tb, err)
		must(f.tb, json.Unmarshal(data, &doc))
		return doc
	}
	var doc document[C]
	return func() {
		if doc.Entities == nil {
			doc = decode()
		}
		data, err := json.Marshal(doc)
		must(f.tb, err)
		must(f.tb, textfile.Replace(f.path+".whole", func(out io.Writer) error {
			_, err := out.Write(data)
			return err
		}))
	}, func() { decode() }
}

// medianMilliseconds returns the median time of work, after a run to warm up.
func medianMilliseconds(work func()) float64 {
	var times [3]float64
	work()
	for i := range times {
		runtime.GC()
		start := time.Now()
		work()
		times[i] = time.Since(start).Seconds() * 1000
	}
	slices.Sort(times[:])
	return times[1]
}

func BenchmarkFile(b *testing.B) {
	f := newBenchFile(b, 1_000_000)
	compare := func(b *testing.B, peak float64, ours, dynamic, static func()) {
		b.Helper()
		ms, baseline := medianMilliseconds(ours), medianMilliseconds(dynamic)
		verdict := map[bool]string{true: "met", false: "MISSED"}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ms, "ms")
		b.ReportMetric(baseline, "ms-baseline")
		b.ReportMetric(baseline/ms, fmt.Sprintf("x-faster(>=4:%s)", verdict[baseline >= 4*ms]))
		b.ReportMetric(medianMilliseconds(static)/ms, "x-faster-than-structs")
		b.ReportMetric(peak, fmt.Sprintf("x-world-peak(<2:%s)", verdict[peak < 2]))
	}
	b.Run("save", func(b *testing.B) {
		dynamic, _ := stdlibBaseline[map[string]any](f)
		static, _ := stdlibBaseline[staticComponents](f)
		compare(b, 1+f.allocatedWorlds(f.save), f.save, dynamic, static)
		b.ReportMetric(medianMilliseconds(f.overwrite), "ms-over-another")
	})
	b.Run("load", func(b *testing.B) {
		_, dynamic := stdlibBaseline[map[string]any](f)
		_, static := stdlibBaseline[staticComponents](f)
		compare(b, f.allocatedWorlds(f.load), f.load, dynamic, static)
	})
}

// The text is over twice the size of the world, so holding it would show.
func TestFilesAreStreamed(t *testing.T) {
	f := newBenchFile(t, 200_000)
	back := open(t, f.path)
	for name, work := range map[string]func(){"save": f.save, "overwrite": f.overwrite, "load": f.load, "write back": func() { back.run("save") }} {
		if worlds := f.allocatedWorlds(work); worlds >= 2 {
			t.Errorf("%s allocates %.2f times the world's size", name, worlds)
		}
	}
}
