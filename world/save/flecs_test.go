package save_test

import (
	"strings"
	"testing"
)

// flecsWorld returns a world of the given rows.
func flecsWorld(rows ...string) string { return `{"results":[` + strings.Join(rows, ", ") + `]}` }

func TestFlecs(t *testing.T) {
	const (
		ship     = `{"name":"ship", "id":600, "components":{"Health":{"hp":9}, "Body":null}}`
		raft     = `{"name":"raft", "id":601, "tags":["Enemy"], "pairs":{"Likes":"ship"}, "components":{"(Owes,ship)":{"gold":2}}}`
		shipSail = `{"parent":"ship", "name":"sail", "id":602}`
		raftSail = `{"parent":"raft", "name":"sail", "id":603, "components":{"Aim":{"at":"ship.sail", "mode":"Calm"}}}`
		nameless = `{"name":"#604", "id":604, "version":2, "tags":["Enemy"], "components":{"Aim":{"at":"#0", "mode":"Calm"}}}`

		fuel   = `{"name":"Fuel", "id":14, "components":{"flecs.core.Component":{"size":8}}}`
		litres = `{"parent":"Fuel", "name":"litres", "id":600, "components":{"flecs.meta.member":{"type":"flecs.meta.f32", "count":0}}}`
		tanks  = `{"parent":"Fuel", "name":"tanks", "id":601, "components":{"flecs.meta.member":{"type":"flecs.meta.u8", "count":0}}}`
		car    = `{"name":"car", "id":602, "components":{"Fuel":{"litres":2, "tanks":1}}}`
	)
	fleet := flecsWorld(ship, raft, shipSail, raftSail, nameless)
	typed := flecsWorld(fuel, litres, tanks, car)
	for _, c := range []saveCase{
		{
			name: "meaning", text: fleet,
			commands: `assert count(Enemy) == 2 && @602.parent == @ship && @raft.Likes.Health.hp == 9 && @ship.Body
				assert @"raft.sail".Aim.at == @602 && @604.Aim.at == nil && name(@604) == nil`,
		},
		{
			name: "a new row", text: fleet, commands: "spawn @mast Body Health{hp: 5} Likes(@604) Enemy parent(@602); spawn",
			want: flecsWorld(ship, raft, shipSail, raftSail, nameless,
				`{"parent":"ship.sail", "name":"mast", "id":605, "tags":["Enemy"], "pairs":{"Likes":"#604"}, "components":{"Health":{"hp":5}, "Body":null}}`,
				`{"name":"#606", "id":606}`),
		},
		{
			name: "new members keep the order", text: flecsWorld(ship, raft), commands: "add Enemy parent(@raft) to @ship; remove Enemy from @raft",
			want: flecsWorld(`{"parent":"raft", "name":"ship", "id":600, "tags":["Enemy"], "components":{"Health":{"hp":9}, "Body":null}}`,
				`{"name":"raft", "id":601, "pairs":{"Likes":"raft.ship"}, "components":{"(Owes,raft.ship)":{"gold":2}}}`),
		},
		{name: "a rename rewrites every path", text: fleet, commands: "name @ship boat", want: strings.ReplaceAll(fleet, "ship", "boat")},
		{
			name: "a despawn removes pairs and references", text: fleet, commands: "despawn @ship; despawn @602",
			want:    flecsWorld(`{"name":"raft", "id":601, "tags":["Enemy"]}`, strings.Replace(raftSail, "ship.sail", "#0", 1), nameless),
			message: "has no living target",
		},
		{
			name: "several targets", text: flecsWorld(`{"name":"a", "id":600, "pairs":{"Likes":["a", "game.b"]}}`),
			commands: `assert @a.Likes == [@a, "game.b"]; set Likes = [@a]`, want: flecsWorld(`{"name":"a", "id":600, "pairs":{"Likes":"a"}}`),
		},
		{name: "an unknown key", text: flecsWorld(`{"name":"#600", "doc":{}, "tags":["A"]}`), commands: "assert @600.A", message: `"doc" at 1:29 was not read`},
		{name: "an orphan", text: fleet, commands: "despawn @ship", refusal: "despawn the child too"},
		{name: "a cycle", text: fleet, commands: "add parent(@602) to @ship", refusal: "its own ancestor"},
		{name: "two children of one name", text: fleet, commands: "set @603.parent = @ship", refusal: `the path "ship.sail" is used twice`},
		{name: "a name with a dot", text: fleet, commands: `name @604 "a.b"`, refusal: "as a path"},
		{name: "a type that the game lacks", text: fleet, commands: "define mana { n: int }; add mana to @ship", refusal: "a save cannot add one"},
		{name: "an invented constant", text: fleet, commands: "add Aim to @ship", refusal: "constants of an enum"},
		{name: "a declared float", text: typed, commands: "set Fuel.litres = 0.5", want: strings.Replace(typed, `"litres":2`, `"litres":0.5`, 1)},
		{name: "a small float", text: typed, commands: "set Fuel.litres = 1e-9", want: strings.Replace(typed, `"litres":2`, `"litres":0.000000001`, 1)},
		{name: "a large float", text: typed, commands: "set Fuel.litres = 1e20", want: strings.Replace(typed, `"litres":2`, `"litres":1e20`, 1)},
		{name: "a control character", text: fleet, commands: `set Aim.mode = "\u0001"`, refusal: "Flecs cannot read"},
		{name: "a declared range", text: typed, commands: "set Fuel.tanks = 300", refusal: "300"},
		{name: "a type in use", text: typed, commands: "name @Fuel Gas", refusal: "must keep its path"},
		{
			name: "a declared type that no entity has", text: flecsWorld(fuel, litres, tanks), commands: "spawn @car Fuel{litres: 2, tanks: 1}",
			want: typed,
		},
	} {
		c.check(t)
	}
}
