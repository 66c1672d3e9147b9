package feed_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
	"github.com/ecsctl/ecsctl/world/save"
)

func Example() {
	type Health struct{ HP int }

	w := world.New()
	health := world.Register[Health](w)
	var start bytes.Buffer
	f, err := feed.Follow(context.Background(), w, &start)
	if err != nil {
		log.Fatal(err)
	}
	_ = w.Update(func(tx *world.Tx) error {
		tx.SetName(tx.Spawn(health.Of(Health{HP: 12})), "door")
		return nil
	})
	f.Close()

	mirror := world.New()
	if err := save.Load(mirror, &start); err != nil {
		log.Fatal(err)
	}
	for {
		event, err := f.Next(context.Background())
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Printf("%s\n", event)
		if err := feed.Replay(mirror, event); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// {"tick":0,"by":"game","changes":[{"op":"spawn","entity":"@1"},{"op":"add","entity":"@1","component":"health","new":{"hp":12}},{"op":"name","entity":"@1","old":"","new":"door"}],"clock":{"tick":0,"time":0,"rate":60,"seed":0,"draws":0,"nextId":"@2"}}
	// EOF
}
