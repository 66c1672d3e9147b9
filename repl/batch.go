package repl

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine/batch"
	"github.com/ecsctl/ecsctl/internal/lang/message"
)

// Batcher is a [Conn] that can answer many reads at once, for a client that refreshes a screen.
// The connections from [Open] and remote.Dial implement it.
type Batcher interface {
	// Batch returns the status, and a reply to each read. It holds the game once for all of them, so
	// they show one tick, unless a reply has an Age. It is not throttled: the caller should pace its
	// batches by the Held times. The error is [errors.ErrUnsupported] if the game is too old.
	Batch(ctx context.Context, reads []Read) (Batch, error)
}

// Read is a command that only looks at the world.
type Read struct {
	// Text, Args, Skip and MaxRows are those of a [Request].
	Text    string         `json:"text"`
	Args    map[string]any `json:"args,omitempty"`
	Skip    int            `json:"skip,omitzero"`
	MaxRows int            `json:"maxRows,omitzero"`

	// Mirror lets a select, count or print run on a copy of the fields that it reads, while the game
	// runs on. Use it for a scan. The entities in its results may lack their names.
	Mirror bool `json:"mirror,omitzero"`
	// MinVersion is the oldest [Status.Version] that the copy of a large world may be of.
	MinVersion uint64 `json:"minVersion,omitzero"`
	// Urgent makes such a copy faster, at a higher cost to the game, because a user is waiting.
	Urgent bool `json:"urgent,omitzero"`
}

// Batch is the answer to some reads.
type Batch struct {
	Status  Status
	Replies []Reply
	// TotalHeld is the time for which all clients have held the game since it started.
	TotalHeld time.Duration
}

// Reply is the answer to one [Read].
type Reply struct {
	// Results and Err are what [Conn.Exec] would have returned.
	Results []Result
	Err     error

	// Version is the oldest [Status.Version] that the results are of.
	Version uint64
	// Mirrored is set if the read ran on a copy.
	Mirrored bool
	// Age is how old the data is, if it is not of the same tick as the batch's status. For a scan of a
	// large host, that includes the age of its list of entities.
	Age time.Duration
	// MixedTicks is the number of ticks over which the data was read, or 0 if it is all of one tick.
	// The world may never have been in the state that a mixed result shows.
	MixedTicks int64
	// Held is how long the read held the game. Took also counts its work on a copy.
	// Neither counts any waiting for the game.
	Held time.Duration
	Took time.Duration
}

// Batch implements [Batcher].
func (c *localConn) Batch(ctx context.Context, reads []Read) (Batch, error) {
	result, err := c.batches.Run(ctx, convertAll(reads, internalRead))
	return Batch{
		Status:    publicStatus(result.Status),
		Replies:   convertAll(result.Replies, publicReply),
		TotalHeld: result.TotalHeld,
	}, err
}

func internalRead(read Read) batch.Read {
	return batch.Read{
		Request:    message.Request{Text: read.Text, Args: read.Args, Skip: read.Skip, MaxRows: read.MaxRows},
		Mirror:     read.Mirror,
		MinVersion: read.MinVersion,
		Urgent:     read.Urgent,
	}
}

func publicReply(reply batch.Reply) Reply {
	return Reply{
		Results:    convertAll(reply.Results, publicResult),
		Err:        publicError(reply.Err),
		Version:    reply.Version,
		Mirrored:   reply.Mirrored,
		Age:        reply.Age,
		MixedTicks: reply.MixedTicks,
		Held:       reply.Held,
		Took:       reply.Took,
	}
}
