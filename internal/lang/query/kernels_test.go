package query_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/simd"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

var seeds = flag.Uint64("seeds", 8, "how many random worlds the kernels are compared with the VM on")

// G is a Go component. It has the integer widths and layouts that components defined at run time
// lack.
type G struct {
	I     int64
	X     float64
	Big   uint64
	Short int16
	Ratio float32
	On    bool
	Text  string
	Mood  uint8 `ecs:"mood,enum=idle|flee"`
	To    world.Entity
	Inner struct{ N int }
}

const definitions = `define a { i: int, j: int, x: float, y: float, on: bool, text: string }
define b { small: int8(-100..), ratio: float32(..5000), kind: enum(idle, flee), to: entity?, maybe: int?, inner: { n: int } }
define pos { x: float, y: float }; define vel { y: float, x: float }; define cell { x: int, y: int }
define level: int; define lit: bool; define tag
let nothing = nil`

// populate makes a random world in which each component has full, dense, packed and absent pages. A
// wide world has enough pages to be scanned on several cores.
func populate(ctx context.Context, t *testing.T, gen generator, wide bool) repl.Conn {
	w := world.New(world.KeepHistory(), world.Cores(3))
	g := world.Register[G](w)
	conn := transcript.Open(t, w, repl.Options{})
	t.Cleanup(func() { _ = conn.Close() })
	run := func(text string, args map[string]any) {
		if _, err := conn.Exec(ctx, repl.Request{Text: text, Args: args}); err != nil {
			t.Fatal(err)
		}
	}
	run(definitions, nil)

	densities := []float64{pick(gen, 1, 0.5), 0.1, 0, 0.3}
	if wide {
		densities = append(densities, slices.Repeat([]float64{0.002}, 130)...)
	}
	var living []int
	ints := gen.ints()
	floats := gen.floats()
	bigs := pool(gen, []uint64{1, 5}, math.MaxUint64, 1<<63)
	err := w.Update(func(tx *world.Tx) error {
		for n := 1; n < len(densities)*column.PageSize; n++ {
			e := tx.Spawn()
			if n > 1 && gen.Float64() >= densities[n/column.PageSize] {
				tx.Despawn(e)
				continue
			}
			living = append(living, n)
			if gen.IntN(4) > 0 {
				v := G{
					I:     pick(gen, ints...),
					X:     pick(gen, floats...),
					Big:   pick(gen, bigs...),
					Short: pick[int16](gen, 1, -2, math.MaxInt16),
					Ratio: pick[float32](gen, 0.1, -2, 3),
					On:    gen.IntN(2) == 0,
					Text:  pick(gen, texts...),
					Mood:  pick[uint8](gen, 0, 1),
					To:    pick(gen, 0, 1, e, e-1),
					Inner: struct{ N int }{gen.IntN(5)},
				}
				g.Set(tx, e, v)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	args := map[string]any{
		"ii": boxed(gen.ints()),
		"jj": boxed(gen.ints()),
		"xx": boxed(gen.floats()),
		"yy": boxed(gen.floats()),
		"tt": boxed(texts),
	}
	one := func(list string) string { return fmt.Sprintf("%s[randInt(0, len(%s) - 1)]", list, list) }
	for _, component := range []string{
		fmt.Sprintf("a{i: %s, j: %s, x: %s, y: %s, on: rand() < 0.5, text: %s}",
			one("ii"), one("jj"), one("xx"), one("yy"), one("tt")),
		`b{small: randInt(-100, 127), ratio: rand(), kind: rand() < 0.5 ? "idle" : "flee", to: [nil, self, @1][randInt(0, 2)], ` +
			`maybe: [nil, 0, 4][randInt(0, 2)], inner: {n: randInt(0, 3)}}`,
		fmt.Sprintf("pos{x: %s, y: %s}", one("xx"), one("yy")),
		fmt.Sprintf("vel{x: %s, y: %s}", one("yy"), one("xx")),
		fmt.Sprintf("cell{x: %s, y: %s}", one("ii"), one("jj")),
		"level(" + one("ii") + ")", "lit(rand() < 0.5)", "tag",
	} {
		run(fmt.Sprintf("add %s where rand() < %g", component, pick(gen, 1, 0.9, 0.5, 0.1)), args)
	}
	run(fmt.Sprintf(`name @1 "Ab"; name @%d "b"`, pick(gen, living[1:]...)), nil)
	return conn
}

func boxed[T any](values []T) (all []any) {
	for _, v := range values {
		all = append(all, v)
	}
	return all
}

// format prints a result with its Go types, so that 1 differs from 1.0, and 0 from -0.
func format(v any) string {
	switch v := v.(type) {
	case repl.Rows:
		lines := []string{fmt.Sprint(v.Total, " rows")}
		for _, row := range v.Rows {
			lines = append(lines, format(row))
		}
		return strings.Join(lines, "\n")
	case repl.Value:
		return format(v.Value)
	case *schema.Object:
		return format(v.Values)
	case []any:
		var text string
		for _, item := range v {
			text += format(item) + " "
		}
		return text
	}
	return fmt.Sprintf("%T(%v)", v, v)
}

// outcome runs a command and returns its result as text. For a command that changes the world, the
// text includes the new values, and the change is then undone.
func outcome(ctx context.Context, t *testing.T, conn repl.Conn, command string) (text string, failed bool) {
	results, err := conn.Exec(ctx, repl.Request{Text: command})
	if err != nil {
		return err.Error(), true
	}
	if !writes(command) {
		return format(results[len(results)-1]), false
	}
	text = fmt.Sprint(results[len(results)-1])
	if strings.Contains(text, "changed 0") {
		return text, false
	}
	columns := []string{"a", "b", "g", "level", "lit", "tag", "pos", "cell"}
	results, err = conn.Exec(ctx, repl.Request{Text: "select self, " + strings.Join(columns, ", ") + "; undo"})
	if err != nil {
		t.Fatal(command, err)
	}
	return text + "\n" + format(results[0]), false
}

func writes(command string) bool {
	return strings.Contains(command, "\nset ") || strings.Contains(command, "\nadd ")
}

func saved(t *testing.T, conn repl.Conn) string {
	results, err := conn.Exec(t.Context(), repl.Request{Text: "save x.json"})
	if err != nil {
		t.Fatal(err)
	}
	return results[0].(repl.Snapshot).World
}

// firstDifference returns the first lines in which two different texts differ.
func firstDifference(a, b string) (lineOfA, lineOfB string) {
	linesOfA, linesOfB := strings.Split(a+"\n", "\n"), strings.Split(b+"\n", "\n")
	for linesOfA[0] == linesOfB[0] {
		linesOfA = linesOfA[1:]
		linesOfB = linesOfB[1:]
	}
	return linesOfA[0], linesOfB[0]
}

// The VM and the kernels each get a copy of the world. Random numbers then agree only if both have
// drawn the same ones in every command so far. Odd seeds run without the vector code.
func TestKernelsAgreeWithTheVM(t *testing.T) {
	const commands = 80
	supported := simd.Enabled
	defer func() { simd.Enabled = supported }()
	onVM := context.WithValue(t.Context(), query.VMOnly{}, true)

	var answered int
	for seed := range *seeds {
		simd.Enabled = supported && seed%2 == 0
		wide := seed%8 == 0
		gen := generator{rand.New(rand.NewPCG(seed, 0))}
		conn := populate(t.Context(), t, gen, wide)
		reference := populate(onVM, t, generator{rand.New(rand.NewPCG(seed, 0))}, wide)
		original := saved(t, conn)
		if original != saved(t, reference) {
			t.Fatalf("seed %d: the kernels and the VM built different worlds", seed)
		}

		for range commands {
			command := gen.command()
			want, failed := outcome(onVM, t, reference, command)
			got, _ := outcome(t.Context(), t, conn, command)
			if !failed {
				answered++
			}
			if got != want {
				kernels, vm := firstDifference(got, want)
				t.Fatalf("seed %d: %s\nkernels: %s\nVM:      %s", seed, command, kernels, vm)
			}
			if !writes(command) {
				continue
			}
			if strings.Contains(command, "rand") {
				original = saved(t, reference) // a saved world holds the state of its random numbers
			}
			if saved(t, conn) != original {
				t.Fatalf("seed %d: the world is not as it was after this failed or was undone: %s", seed, command)
			}
		}
	}
	if all := int(*seeds) * commands; answered < all/2 {
		t.Errorf("only %d of %d commands had an answer that was not an error", answered, all)
	}
}
