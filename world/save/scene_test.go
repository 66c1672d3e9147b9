package save_test

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// cave is a scene as Bevy writes it from 0.17 on. Its entities are 5v0, 6v0 and 7v1.
const cave = `(
  resources: {
    "cave::Score": (
      points: 3,
    ),
  },
  entities: {
    4294967290: (
      components: {
        "bevy_ecs::hierarchy::Children": ([
          4294967289,
        ]),
        "bevy_ecs::name::Name": "knight",
        "bevy_transform::components::transform::Transform": (
          translation: (1.0, 2.50, 3.0),
          rotation: (0.0, 0.0, 0.0, 1.0),
          scale: (1.0, 1.0, 1.0),
        ),
        "cave::Life": (
          hp: 9, // at full health
          shield: Some(2.0),
          curse: None,
        ),
        "cave::Mood": Idle,
      },
    ),
    4294967289: (
      components: {
        "bevy_ecs::hierarchy::ChildOf": (4294967290),
        "bevy_ecs::name::Name": "sword",
      },
    ),
    8589934584: (
      components: {
        "bevy_ecs::name::Name": "bat",
        "cave::Foe": (),
        "cave::Mood": Chase(4294967289),
      },
    ),
  },
)`

// oldCave has the types and ids of Bevy 0.13 to 0.15.
const oldCave = `(resources: {}, entities: {
  4294967296: (components: {
    "bevy_core::name::Name": (hash: 17, name: "knight"),
    "bevy_hierarchy::components::children::Children": ([4294967297, 4294967299]),
  }),
  4294967297: (components: {
    "bevy_core::name::Name": (hash: 17, name: "knight"),
    "bevy_hierarchy::components::parent::Parent": (4294967296),
  }),
})`

// sceneOf returns a scene with small ids, in which each argument has the components of one entity.
func sceneOf(entities ...string) string {
	for i, components := range entities {
		entities[i] = string(rune('1'+i)) + ": (components: {" + components + "})"
	}
	return "(resources: {}, entities: {" + strings.Join(entities, ", ") + "})"
}

func replaced(text string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(text)
}

const (
	knightsChildren = "        \"bevy_ecs::hierarchy::Children\": ([\n          4294967289,\n        ]),\n"
	swordEntity     = "    4294967289: (\n      components: {\n        \"bevy_ecs::hierarchy::ChildOf\": (4294967290),\n" +
		"        \"bevy_ecs::name::Name\": \"sword\",\n      },\n    ),\n"
	hashedName = `"bevy_core::name::Name": (hash: 17, name: "a")`
	batsMood   = "        \"cave::Mood\": Chase(4294967289),\n"
)

func TestReadingScenes(t *testing.T) {
	const affine = `"bevy_transform::components::global_transform::GlobalTransform": ((1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 7.0, 8.0, 9.0))`
	for _, c := range []saveCase{
		{
			name: "as in a running game", text: cave, message: "guessed that the numbers in Mood.Chase are entities",
			commands: `assert @knight == @5v0 && @bat == @7v1 && score.points == 3
				assert @sword.ChildOf == @knight && @knight.Children == [@sword] && @bat.mood.Chase == @sword
				assert @knight.transform.translation.y == 2.5 && @knight.life.shield == 2 && @knight.mood == "Idle"`,
		},
		{
			name: "before 0.16", text: oldCave,
			commands: `assert @knight == @0v1 && @1v1.Name == "knight" && @1v1.ChildOf == @knight && count(Parent) == 1`,
		},
		{
			name: "before 0.11", text: `(entities: {0: (components: {"a::Spot": (at: (x: 1, y: 2.5))})})`,
			commands: `assert @0.spot.at.x == 1`,
		},
		{
			name: "tuples", text: sceneOf(`"a::Pair": (1, 2), "a::Speed": ((1.0, 2.0)), "a::Row": ((1, 2, 3, 4, 5)), ` + affine),
			commands: `assert @1.pair._1 == 2 && @1.speed.y == 2 && @1.row[4] == 5 && @1.GlobalTransform.translation.y == 8`,
		},
		{
			name: "type names", text: sceneOf(`"a::Speed": (1), "b::Speed": (2), "a::Time<a::Real>": (3), "a::Grid": Grid(rows: 4)`),
			commands: `assert @1["b::Speed"] == 2 && @1.Time_Real == 3 && @1.grid.rows == 4`,
		},
		{
			name: "an enum with a variant called None", text: sceneOf(`"a::Tone": None`, `"a::Tone": Soft`),
			commands: `assert @1.tone == "None"`,
		},
		{name: "a component that is always None", text: sceneOf(`"a::Tone": None`), commands: `assert @1.tone == "None"`},
		{
			name: "small numbers are entities only by --ref", text: sceneOf(`"a::Link": (to: 2, hp: 2)`, ``), options: refs("link.to"),
			commands: `assert @1.link.to == @2 && @1.link.hp == 2`,
		},
		{
			name: "a mask is not the first entity", text: `(resources: {}, entities: {4294967295: (components: {"a::Mask": (4294967295)})})`,
			commands: `assert @0.mask == 4294967295`,
		},
	} {
		c.check(t)
	}
}

func TestWritingScenes(t *testing.T) {
	for _, c := range []saveCase{
		{
			name: "set", text: cave,
			commands: `set @knight.transform.translation.x = 4, @knight.life.hp = 7, @knight.life.shield = nil, score.points += 1
				set @knight.mood = {Chase: @bat}`,
			want: replaced(cave, "(1.0, 2.50", "(4.0, 2.50", "hp: 9", "hp: 7", "Some(2.0)", "None", "points: 3", "points: 4", "Idle", "Chase(8589934584)"),
		},
		{
			name: "add and remove", text: cave, commands: `remove Foe from @bat; add Life{hp: 1} to @bat`,
			want: replaced(cave, "        \"cave::Foe\": (),\n", "",
				batsMood, batsMood+"        \"cave::Life\": (\n          hp: 1,\n          shield: None,\n          curse: None,\n        ),\n"),
		},
		{name: "rename", text: cave, commands: `name @bat "a \"b\""; set @sword.Name = "axe"; assert @axe == @6v0`, want: replaced(cave, `"bat"`, `"a \"b\""`, `"sword"`, `"axe"`)},
		{
			name: "reparent", text: cave, commands: `add ChildOf(@bat) to @sword; assert @bat.Children == [@sword] && @knight.Children == nil`,
			want: replaced(cave, knightsChildren, "", "(4294967290)", "(8589934584)", batsMood, batsMood+knightsChildren),
		},
		{
			name: "spawn", text: cave, commands: `spawn @gem ChildOf(@knight)`,
			want: replaced(cave, "          4294967289,\n", "          4294967289,\n          4294967287,\n",
				"    ),\n  },\n)", "    ),\n"+replaced(swordEntity, "4294967289", "4294967287", "sword", "gem")+"  },\n)"),
		},
		{
			name: "despawn", text: cave, commands: `despawn @sword`, message: "Mood still refers to @6v0, which is despawned",
			want: replaced(cave, knightsChildren, "", swordEntity, ""),
		},
		{name: "a despawn counts no parent", text: cave, commands: `despawn @sword; undo`, message: "despawned 1 entity\n"},
		{name: "undo", text: cave, commands: `despawn @knight; assert count() == 1; undo; add ChildOf(@bat) to @sword; name @bat owl; undo; undo`},
		{name: "a parent takes its children", text: oldCave, commands: `despawn @knight`, want: "(resources: {}, entities: {\n})"},
		{
			name: "a new id has a generation, and is above every reference", text: oldCave, commands: `spawn ChildOf(@knight)`,
			want: replaced(oldCave, "4294967299]", "4294967299, 4294967300]",
				"  }),\n})", "  }),\n  4294967300: (components: {\"bevy_hierarchy::components::parent::Parent\": (4294967296)}),\n})"),
		},
		{
			name: "a name with a hash", text: oldCave, commands: `name @1v1 page`, message: "must compare it by as_str",
			want: replaced(oldCave, "17, name: \"knight\"),\n    \"bevy_hierarchy::components::parent", "0, name: \"page\"),\n    \"bevy_hierarchy::components::parent"),
		},
		{
			name: "a copied name keeps its hash", text: sceneOf(hashedName), commands: `spawn like @a`,
			want: sceneOf(hashedName, hashedName),
		},
		{
			name: "lists and maps", text: sceneOf(`"a::Bag": (items: ["a", r"b", "c"], prices: {Q: 1.0, W: 2.0}, mark: 'x')`),
			commands: `set @1.bag = {items: ["b", "c"], prices: {W: 1 / 0.0}, mark: "'"}`,
			want:     sceneOf(`"a::Bag": (items: [r"b", "c"], prices: {W: inf}, mark: '\'')`),
		},
		{
			name: "a field that is left to its default", text: sceneOf(`"a::Lamp": (on: true)`, `"a::Lamp": ()`),
			commands: `set @1.lamp.on = nil, @2.lamp.on = false`, want: sceneOf(`"a::Lamp": ()`, `"a::Lamp": (on: false)`),
		},
		{
			name: "a copy leaves out an option that is never None", text: sceneOf(`"a::Lamp": (hue: Some(1))`, `"a::Lamp": ()`),
			commands: `spawn like @2`, want: sceneOf(`"a::Lamp": (hue: Some(1))`, `"a::Lamp": ()`, `"a::Lamp": ()`),
		},
		{
			name: "a copy keeps None", text: sceneOf(`"a::Lamp": (hue: None)`, `"a::Lamp": ()`),
			commands: `spawn like @1`, want: sceneOf(`"a::Lamp": (hue: None)`, `"a::Lamp": ()`, `"a::Lamp": (hue: None)`),
			message: "Lamp is written with None for hue",
		},
		{
			name: "a component that was always None", text: sceneOf(`"a::Tone": None`, `"a::Tone": None`),
			commands: `define Tone: enum(Soft, None); set @1.tone = "Soft"`, want: sceneOf(`"a::Tone": Soft`, `"a::Tone": None`),
		},
		{
			name: "a field that was always None", text: sceneOf(`"a::Voice": (tone: None)`, `"a::Voice": (tone: None)`),
			commands: `define Voice { tone: enum(Soft, None) from "None" } force; set @1.voice.tone = "Soft"`,
			want:     sceneOf(`"a::Voice": (tone: Soft)`, `"a::Voice": (tone: None)`),
		},
		{
			name: "values with no common type are copied as text", text: sceneOf(`"a::Odd": (v: 1)`, `"a::Odd": (v: [2])`),
			commands: `spawn like @2`, want: sceneOf(`"a::Odd": (v: 1)`, `"a::Odd": (v: [2])`, `"a::Odd": (v: [2])`),
		},
		{
			name: "a number that may not fit", text: cave, commands: `set @knight.life.hp = 300`,
			want: replaced(cave, "hp: 9", "hp: 300"), message: "Life may have a u8 where this edit puts a number outside that range",
		},
		{
			name: "what the user declares", text: cave,
			commands: `define Mood: enum(Idle, Chase: entity, Flee: {speed: float}); set @knight.mood = {Flee: {speed: 2}}
				define Life { hp: int, shield: float?, curse: [string]? }; set @knight.life.curse = ["frog"]
				define "cave::Gold": int; add "cave::Gold"(5) to @bat`,
			want:    replaced(cave, "Idle", "Flee(speed: 2.0)", "curse: None", `curse: Some(["frog"])`, batsMood, batsMood+"        \"cave::Gold\": (5),\n"),
			message: "the scene had no cave::Gold",
		},
		{
			name: "the first name", text: sceneOf(``), commands: `define "bevy_ecs::name::Name": string; name @1 a`,
			want: sceneOf(`"bevy_ecs::name::Name": "a"`),
		},
	} {
		c.check(t)
	}
}

func TestEditsThatAGameCouldNotLoad(t *testing.T) {
	for _, c := range []saveCase{
		{text: cave, commands: `set @knight.life.hp = 1.5`, refusal: "@knight Life.hp: the game could not load it"},
		{text: cave, commands: `set @knight.life.hp = nil`, refusal: "@knight Life.hp: the game could not load it"},
		{text: cave, commands: `set @knight.transform.scale.x = "big"`, refusal: "Transform.scale.x: the game could not load it"},
		{text: cave, commands: `set @knight.life.curse = 1`, refusal: "Life.curse: the scene has no value there"},
		{text: cave, commands: `set @knight.mood = "Idel"`, refusal: "Idle"},
		{text: cave, commands: `define Life { hp: int, shield: float?, curse: any, mana: int }`, refusal: "mana"},
		{text: cave, commands: `define gold: int; add gold to @bat`, refusal: `define it by its path, such as "game::gold"`},
		{text: cave, commands: `add ChildOf(@sword) to @knight`, refusal: "would be its own ancestor"},
		{text: cave, commands: `add ChildOf to @bat`, refusal: "must be a living entity"},
		{text: cave, commands: `set @knight.Children = []`, refusal: "keeps Children in step with ChildOf"},
		{text: cave, commands: `system s { set ChildOf = @bat where ChildOf }; tick; drop system s`, refusal: "disagree"},
		{text: cave, commands: `remove Life from @knight`, refusal: "the comment on line 20 would be lost"},
		{text: sceneOf(``), commands: `name @1 a`, refusal: "the scene has no Name to show"},
		{text: sceneOf(`"a::Key": ('k')`), commands: `set @1.key = "ab"`, refusal: "want one character"},
		{text: `(entities: {})`, commands: `define resource "a::R" { n: int }`, refusal: "before Bevy 0.11"},
	} {
		c.name = c.commands
		c.check(t)
	}
}

func TestScenesThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`[(entity: 0, components: [])]`:               "1:1: the entities are a list, as in a scene from before Bevy 0.9",
		`(resources: {})`:                             "1:1: a Bevy scene needs the field entities",
		`(entities: {}, assets: {})`:                  "1:16: a Bevy scene has no field assets",
		`(entities: {hero: (components: {})})`:        "1:13: the id of an entity must be a whole number",
		`(entities: {1: (components: [])})`:           "1:17: components must be a map",
		`(entities: {1: (components: {Life: ()})})`:   "1:30: want the path of a type",
		sceneOf(`"a::A": (), "a::A": ()`):             `the key "a::A" is given twice`,
		sceneOf(`"a::A": ` + strings.Repeat("(", 99)): "values nest at most 100 deep",
		`(volume: 3)`: "this is RON, but not a Bevy scene",
	} {
		if err := save.Load(world.New(), strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s gave %v, want %s", text, err, want)
		}
	}
}
