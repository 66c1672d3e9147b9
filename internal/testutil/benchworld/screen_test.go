package benchworld_test

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/repl"
)

// BenchmarkScreen is what the inspector asks for. The enum stands in for a glyph.
func BenchmarkScreen(b *testing.B) {
	conn := open(b, benchworld.World(million, 0))
	const list = "select self, components(self), self.ai.kind, nil, self.position.x, nil where "
	for _, c := range []struct {
		name, text string
		skip, rows int
	}{
		{"Filter", list + "(" + benchworld.Q + ")", 5000, 50},
		{"FilterByText", list + `(lower(name(self)) contains "hea" || has(self.health))`, 0, 50},
		{"FilterByID", list + `(lower(name(self)) contains "77" || string(self) == "@77" || string(id(self)) == "77")`, 0, 50},
		{"SortTop", list + "true order by self.health.hp desc", 0, 50},
		{"SortMiddle", list + "true order by self.position.x", million / 2, 50},
		{"SortNewest", list + "true order by self desc", 0, 50},
		{"SortByName", list + "true order by name(self)", 0, 50},
		{"MapExtent", "select min(self.position.x), min(self.position.y), max(self.position.x), max(self.position.y) " +
			"where abs(self.position.x) < 1e15 && abs(self.position.y) < 1e15", 0, 0},
		{"Map", "select floor(self.position.x / 8.0), floor(self.position.y / 25.0), count(), count(" + benchworld.Q + "), " +
			"fromJSON(max(toJSON(self.ai.kind))), fromJSON(nil) where self.position.x / 8.0 >= 0 && self.position.x / 8.0 < 125 && " +
			"self.position.y / 25.0 >= 0 && self.position.y / 25.0 < 40 group by 1, 2", 0, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			timed(b, func() { exec(b, conn, repl.Request{Text: c.text, Skip: c.skip, MaxRows: c.rows}) })
		})
	}
}
