package target

import (
	"reflect"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

func TestATickOfADemoComputesTheSameAtAnySpeed(t *testing.T) {
	positions := map[string]string{"roguelike": "position", "platformer": "transform", "boids": "position"}
	for name, position := range positions {
		t.Run(name, func(t *testing.T) {
			afterTicks := func(speed float64) []repl.Result {
				game, err := OpenShowcase(Demo(name), speed)
				if err != nil {
					t.Fatal(err)
				}
				defer game.Close()
				attachment, err := game.Attach(t.Context(), repl.Options{})
				if err != nil {
					t.Fatal(err)
				}
				script := "tick 12; select self, " + position + " where true"
				results, err := attachment.Conn.Exec(t.Context(), repl.Request{Text: script})
				if err != nil {
					t.Fatal(err)
				}
				return results[len(results)-1:]
			}
			if slow, full := afterTicks(0), afterTicks(1); !reflect.DeepEqual(slow, full) {
				t.Errorf("in slow motion:\n%v\nat full speed:\n%v", slow, full)
			}
		})
	}
}
