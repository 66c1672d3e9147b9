package save_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func ExampleWrite() {
	type Health struct{ HP int }

	w := world.New()
	health := world.Register[Health](w)
	_ = w.Update(func(tx *world.Tx) error {
		tx.SetName(tx.Spawn(health.Of(Health{HP: 12})), "door")
		return nil
	})
	if err := save.Write(os.Stdout, w); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {
	// "format":"ecsctl-world",
	// "version":1,
	// "ids":"sequential",
	// "clock":{"tick":0,"time":0,"rate":60,"seed":0,"draws":0,"nextId":"@2"},
	// "components":[
	// {"name":"health","type":{"kind":"struct","fields":[{"name":"hp","type":"int"}]}}
	// ],
	// "resources":[],
	// "systems":[],
	// "entities":[
	// {"id":"@1","name":"door","components":{"health":{"hp":12}}}
	// ]
	// }
}

// A file from before a field was added still loads: the field takes its default.
func ExampleLoad() {
	type Health struct {
		HP  int
		Max int `ecs:",default=20"`
	}
	const file = `{"format":"ecsctl-world","version":1,
		"components":[{"name":"health","type":{"kind":"struct","fields":[{"name":"hp","type":"int"}]}}],
		"entities":[{"id":"@1","name":"door","components":{"health":{"hp":12}}}]}`

	w := world.New()
	health := world.Register[Health](w)
	if err := save.Load(w, strings.NewReader(file)); err != nil {
		log.Fatal(err)
	}
	_ = w.View(func(tx *world.Tx) error {
		fmt.Println(health.Get(tx, tx.Named("door")))
		return nil
	})
	// Output: {12 20} true
}
