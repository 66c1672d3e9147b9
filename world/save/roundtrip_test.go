package save_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
)

// layout is a save in which the first entity has pos and hp, and the second has pos and the tag foe.
type layout struct {
	text    string
	options gamesave.Options
	// link is the path of a reference that the second entity has, or "".
	link string
	// check reports a fault in the text that the format's own loader would reject.
	check func(text string) error
	// renames has pairs of a usual component name and the one that this layout has for it.
	renames []string

	idsChange  bool // whether the ids in the world are not the file's
	needsNames bool // whether a new entity needs a name
	hasNoNames bool
	foeIsGroup bool
	isAlone    bool // whether the file has only the first entity
}

const hero, foe = `"pos":{"x":1.5},"hp":3`, `"pos":{"x":2},"foe":true`

func allLayouts() []layout {
	const arkRows = `"Types":["g.Pos","g.Hp","g.Foe","g.Link"],"Resources":{},"Components":[{"g.Pos":{"x":1.5},"g.Hp":3},{"g.Pos":{"x":2},"g.Foe":{},`
	all := []layout{
		{text: `[{` + hero + `},{` + foe + `}]`, idsChange: true},
		{text: `[{"eid":1,` + hero + `},{"eid":2,` + foe + `},{"hp":1}]`, idsChange: true},
		{text: `{"4294967296":{` + hero + `},"8589934593":{"pos":{"x":2},"foe":null}}`},
		{text: `{"hero":{` + hero + `},"orc":{` + foe + `}}`, idsChange: true, needsNames: true},
		{text: `{"name":"hero","components":{` + hero + `,"foe":{}}}`, isAlone: true},
		{text: `[{"id":1,"hp":3,"components":[{"type":"pos","x":1.5}]},{"id":2,"components":[{"x":2,"type":"pos"},{"type":"foe"}]}]`},
		{text: `[{"id":1,"hp":3,"components":[{"type":"pos","data":{"x":1.5}}]},{"id":2,"components":[{"type":"foe","data":{}},{"type":"pos","data":{"x":2}}]}]`},
		{text: `[{"id":1,` + hero + `},{"id":2,` + foe + `,"link":{"to":"1"}}]`, options: gamesave.Options{Refs: []string{"link.to"}}, link: "link.to"},
		{
			text:    `{"levels":[{"name":"a","things":[{"key":"h",` + hero + `}]},{"name":"b","things":[{"key":"f",` + foe + `,"link":"h"}]}]}`,
			options: gamesave.Options{Entities: []string{"/levels/0/things", "/levels/1/things"}, ID: "key", Refs: []string{"link"}},
			link:    "link", idsChange: true, needsNames: true,
		},
		{
			text: `{"World":{"Entities":[[0,4294967295],[1,4294967295],[2,0],[3,1]],"Alive":[2,3],"Next":0,"Available":0},` +
				arkRows + `"g.Link.ark.relation.Target":[2,0],"g.Link":{}}]}`,
			link: "link.target", hasNoNames: true, check: checkArk,
		},
		{
			text: `{"World":{"Entities":[[0,4294967295],[1,0],[2,1]],"Alive":[1,2],"Next":0,"Available":0},` +
				arkRows + `"arche.relation.Target":[1,0],"g.Link":{}}]}`,
			link: "link.target", hasNoNames: true, check: checkArk,
		},
		{
			text: `{"results":[{"name":"hero", "id":600, "components":{` + hero + `}}, ` +
				`{"parent":"hero", "name":"#601", "id":601, "tags":["foe"], "pairs":{"link":"hero"}, "components":{"pos":{"x":2}}}]}`,
			link: "link", check: checkFlecs,
		},
		{
			text: `[{"marker":[0],"components":[{"x":1.5},3]},{"marker":[1],"components":[{"x":2},null]}]` +
				`[{"marker":[0],"components":[null]},{"marker":[1],"components":[{}]}]`,
			renames: []string{"pos", "c1", "hp", "c2", "foe", "c3"}, hasNoNames: true,
		},
	}
	for _, text := range shapes {
		all = append(all, layout{text: text, foeIsGroup: strings.Contains(text, `"all":`)})
	}
	return all
}

// checkArk checks that there is a row for each living entity, and that every other slot is reserved
// or on the free list.
func checkArk(text string) error {
	var save struct {
		World struct {
			Entities        [][2]uint32
			Alive           []uint32
			Next, Available uint32
		}
		Components []map[string]any
	}
	if err := json.Unmarshal([]byte(text), &save); err != nil {
		return err
	}
	used := slices.Clone(save.World.Alive)
	free := save.World.Next
	for range save.World.Available {
		used = append(used, free)
		free = save.World.Entities[free][0]
	}
	for i, slot := range save.World.Entities {
		if slices.Contains(used, uint32(i)) == (slot[1] == 1<<32-1) {
			return fmt.Errorf("slot %d is lost", i)
		}
	}
	if len(save.Components) != len(save.World.Alive) {
		return errors.New("the rows and the entities differ in number")
	}
	return nil
}

var flecsKeyOrder = regexp.MustCompile(`^(parent )?name id (tags )?(pairs )?(components )?$`)

// checkFlecs checks the order of the keys in each row.
func checkFlecs(text string) error {
	var save struct{ Results []json.RawMessage }
	if err := json.Unmarshal([]byte(text), &save); err != nil {
		return err
	}
	for _, row := range save.Results {
		keys := ""
		for _, match := range regexp.MustCompile(`"(parent|name|id|tags|pairs|components)":`).FindAllSubmatch(row, -1) {
			keys += string(match[1]) + " "
		}
		if !flecsKeyOrder.MatchString(keys) {
			return fmt.Errorf("a row has the keys %s", keys)
		}
	}
	return nil
}

// checkJSON checks that text is a sequence of strict JSON values.
func checkJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		if err := decoder.Decode(new(any)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// randomEdit returns an edit that the layout can hold, for a world of count entities. The first two
// entities keep their components, so that the file always shows every type.
func (l layout) randomEdit(random *rand.Rand, count int) string {
	anyEntity := fmt.Sprintf("entities(true)[%d]", random.IntN(count))
	name := fmt.Sprintf("n%d", random.Uint32())
	edits := []string{
		fmt.Sprintf("add pos{x: %d.25} to %s", random.IntN(100), anyEntity),
		fmt.Sprintf("add hp(%d) to %s", random.IntN(100), anyEntity),
	}
	switch {
	case l.isAlone:
	case l.needsNames:
		edits = append(edits, "spawn @"+name+" like "+anyEntity)
	case l.hasNoNames:
		edits = append(edits, "spawn like "+anyEntity)
	default:
		edits = append(edits, "spawn like "+anyEntity, "name "+anyEntity+" "+name)
	}
	if count > 2 {
		other := fmt.Sprintf("entities(true)[%d]", 2+random.IntN(count-2))
		edits = append(edits, "despawn "+other, "remove hp from "+other)
		if !l.foeIsGroup {
			edits = append(edits, "add foe to "+other, "remove foe from "+other)
		}
		if l.link != "" {
			component, _, _ := strings.Cut(l.link, ".")
			edits = append(edits, "remove "+component+" from "+other)
		}
	}
	if l.link != "" {
		edits = append(edits, fmt.Sprintf("set %s = entities(true)[%d]", l.link, random.IntN(2)))
	}
	return strings.NewReplacer(l.renames...).Replace(edits[random.IntN(len(edits))])
}

// describe returns a line for each entity, in sorted order.
func (l layout) describe(o openedFile) []string {
	columns := "name(self) as name, pos.x as x, hp, foe"
	if !l.idsChange {
		columns += ", id(self) as id"
	}
	if l.link != "" {
		columns += ", " + l.link + ".pos.x as linked"
	}
	columns = strings.NewReplacer(l.renames...).Replace(columns)
	return slices.Sorted(strings.Lines(o.run("select " + columns + " where true")))
}

func TestRandomEditsSurviveWritingBack(t *testing.T) {
	const rounds, editsPerRound = 4, 6
	for seed, l := range allLayouts() {
		random := rand.New(rand.NewPCG(uint64(seed), 19))
		path := create(t, l.text)
		o := openWith(t, path, l.options)
		for range rounds {
			var edits []string
			for range editsPerRound {
				edits = append(edits, l.randomEdit(random, len(l.describe(o))))
				o.run(edits[len(edits)-1])
			}
			before := o.file()
			text := o.render()
			must(t, os.WriteFile(path, []byte(text), 0o600))

			err := checkJSON(text)
			if err == nil && l.check != nil {
				err = l.check(text)
			}
			reopened := openWith(t, path, l.options)
			if got, want := l.describe(reopened), l.describe(o); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s\nafter %s\nbecame %s\nwhich gives %v, %v\nwant %v", before, strings.Join(edits, "; "), text, got, err, want)
			}
			o = reopened
		}
	}
}
