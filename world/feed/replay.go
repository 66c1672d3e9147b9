package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

// Replay applies one event to w atomically. The events must be applied in order, and nothing else
// may change w between them.
func Replay(w *world.World, data []byte) error {
	var ev event.Event
	if err := json.Unmarshal(data, &ev); err != nil {
		return fmt.Errorf("bad event: %w", err)
	}
	if ev.Clock == (worldfile.Clock{}) {
		return errors.New("bad event: it has no clock")
	}

	ctx := context.Background()
	c := (*core.World)(w)
	if err := c.Lock(ctx); err != nil {
		return err
	}
	defer c.Unlock()
	e, err := c.Edit(ctx, journal.Author{Cause: journal.ByGame}, func(tx *journal.Tx) error { return applyEvent(tx, &ev) })
	if err == nil && e.After.Tick < e.Before.Tick {
		c.History().Clear() // The event is a rewind, and history cannot go backwards in time.
	}
	return err
}

func applyEvent(tx *journal.Tx, ev *event.Event) error {
	nextID := backend.Rewound // A game with its own ECS reports no next id, so any id is allowed.
	if ev.Clock.NextID != "" {
		var err error
		if nextID, err = codec.ParseID(tx.IDs(), ev.Clock.NextID); err != nil {
			return fmt.Errorf("nextId: %w", err)
		}
	}
	for i, c := range ev.Changes {
		if err := journal.Catch(func() error { return applyChange(tx, &c, nextID) }); err != nil {
			return fmt.Errorf("change %d of the event: %w", i+1, err)
		}
	}
	return ev.ApplyMeta(tx.IDs(), &tx.Meta)
}

// applyChange applies one change. A spawned entity's id must be below nextID.
func applyChange(tx *journal.Tx, c *event.Change, nextID schema.Entity) (err error) {
	var e schema.Entity
	if c.Op != event.OpDefine && c.Op != event.OpDrop && !c.Resource {
		if e, err = codec.ParseID(tx.IDs(), c.Entity); err != nil {
			return err
		}
	}
	switch {
	case c.Op == event.OpDefine && c.Definition != nil:
		def, err := c.Definition.Import(tx.IDs(), c.Resource)
		if err != nil {
			return err
		}
		return tx.Define(column.NewLayout(def))
	case c.Op == event.OpSpawn && tx.Alive(e):
		return fmt.Errorf("%s exists already", c.Entity)
	case c.Op == event.OpSpawn && e >= nextID:
		return fmt.Errorf("%s is not below the event's nextId", c.Entity)
	case c.Op == event.OpSpawn && e != 0:
		tx.Revive(e)
		if e < backend.Unissued {
			tx.Meta.NextID = max(tx.Meta.NextID, e+1)
		}
		return nil
	case c.Op == event.OpDespawn && !tx.Alive(e):
		return fmt.Errorf("%s does not exist", c.Entity)
	case c.Op == event.OpDespawn:
		tx.Despawn(e)
		return nil
	case c.Op == event.OpName && e != 0:
		var name string
		if err := json.Unmarshal(c.New, &name); err != nil {
			return err
		}
		return tx.SetName(e, name)
	}
	return applyToTable(tx, c, e)
}

// applyToTable applies a change to an existing component or resource. For a resource, e is 0.
func applyToTable(tx *journal.Tx, c *event.Change, e schema.Entity) error {
	t := tx.Table(c.Component)
	switch {
	case t == nil || t.Resource != c.Resource:
		return names.Unknown("component", c.Component, nil)
	case c.Op == event.OpDrop && t.Go == nil:
		return tx.Drop(t)
	case c.Op == event.OpRemove && !t.Resource:
		tx.Remove(t, e)
		return nil
	case c.Op == event.OpAdd || c.Op == event.OpSet:
		d := codec.Decoder{Decoder: jsontext.NewDecoder(bytes.NewReader(c.New)), IDs: tx.IDs()}
		v, err := d.Read(t.Type)
		if err != nil {
			return err
		}
		tx.Set(t, e, column.Whole, v)
		return nil
	}
	return fmt.Errorf("cannot %q %s", c.Op, names.Quote(t.Name))
}
