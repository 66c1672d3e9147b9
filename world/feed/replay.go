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
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

// Replay applies one event to w, whole or not at all. Events must come in
// order, to a world that nothing else changes.
func Replay(w *world.World, data []byte) error {
	var ev event
	if err := json.Unmarshal(data, &ev); err != nil {
		return fmt.Errorf("bad event: %w", err)
	}
	if ev.Clock == (worldfile.Clock{}) {
		return errors.New("bad event: it has no clock")
	}
	ctx, c := context.Background(), (*core.World)(w)
	if err := c.Lock(ctx); err != nil {
		return err
	}
	defer c.Unlock()
	e, err := c.Edit(ctx, journal.Author{Cause: journal.ByGame}, ev.apply)
	if err == nil && e.After.Tick < e.Before.Tick {
		c.History().Clear() // history cannot hold a step back in time
	}
	return err
}

func (ev *event) apply(tx *journal.Tx) error {
	next := backend.Rewound // a game with its own ECS does not say
	if ev.Clock.NextID != "" {
		var err error
		if next, err = codec.ParseID(tx.IDs(), ev.Clock.NextID); err != nil {
			return fmt.Errorf("nextId: %w", err)
		}
	}
	for i, c := range ev.Changes {
		if err := journal.Catch(func() error { return c.apply(tx, next) }); err != nil {
			return fmt.Errorf("change %d of the event: %w", i+1, err)
		}
	}
	if ev.Systems != nil {
		if _, err := worldfile.ApplySystems(tx.IDs(), &tx.Meta, ev.Systems); err != nil {
			return err
		}
	}
	for name, timer := range ev.Timers {
		tx.Meta.SetTimer(name, journal.Timer(timer))
	}
	return ev.Clock.Apply(tx.IDs(), &tx.Meta)
}

func (c *change) apply(tx *journal.Tx, next schema.Entity) (err error) {
	var e schema.Entity
	if c.Op != opDefine && c.Op != opDrop && !c.Resource {
		if e, err = codec.ParseID(tx.IDs(), c.Entity); err != nil {
			return err
		}
	}
	switch {
	case c.Op == opDefine && c.Definition != nil:
		def, err := c.Definition.Import(tx.IDs(), c.Resource)
		if err != nil {
			return err
		}
		return tx.Define(column.NewLayout(def))
	case c.Op == opSpawn && tx.Alive(e):
		return fmt.Errorf("%s exists already", c.Entity)
	case c.Op == opSpawn && e >= next:
		return fmt.Errorf("%s is not below the event's nextId", c.Entity)
	case c.Op == opDespawn && !tx.Alive(e):
		return fmt.Errorf("%s does not exist", c.Entity)
	case c.Op == opSpawn && e != 0:
		tx.Revive(e)
		if e < backend.Unissued {
			tx.Meta.NextID = max(tx.Meta.NextID, e+1)
		}
		return nil
	case c.Op == opDespawn:
		tx.Despawn(e)
		return nil
	case c.Op == opName && e != 0:
		var name string
		if err := json.Unmarshal(c.New, &name); err != nil {
			return err
		}
		return tx.SetName(e, name)
	}
	t := tx.Table(c.Component)
	switch {
	case t == nil || t.Resource != c.Resource:
		return names.Unknown("component", c.Component, nil)
	case c.Op == opDrop && t.Go == nil:
		return tx.Drop(t)
	case c.Op == opRemove && !t.Resource:
		tx.Remove(t, e)
		return nil
	case c.Op == opAdd || c.Op == opSet:
		v, err := (&codec.Decoder{Decoder: jsontext.NewDecoder(bytes.NewReader(c.New)), IDs: tx.IDs()}).Read(t.Type)
		if err == nil {
			tx.Set(t, e, column.Whole, v)
		}
		return err
	}
	return fmt.Errorf("cannot %q %s", c.Op, names.Quote(t.Name))
}
