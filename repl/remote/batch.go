package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/repl"
)

// This file has both ends of the batch method. Its times are in seconds on the wire.

type batchParams struct {
	sessionParams
	Reads []repl.Read `json:"reads"`
}

type batchResult struct {
	Status    repl.Status  `json:"status"`
	Replies   []batchReply `json:"replies"`
	TotalHeld float64      `json:"totalHeld"`
}

type batchReply struct {
	Results []repl.Result `json:"results"`
	// Error is set if the read failed, and Place too if the failure has a position in the text.
	Error string      `json:"error,omitzero"`
	Place *repl.Error `json:"place,omitzero"`

	Version    uint64  `json:"version"`
	Mirrored   bool    `json:"mirrored,omitzero"`
	Age        float64 `json:"age,omitzero"`
	MixedTicks int64   `json:"mixedTicks,omitzero"`
	Held       float64 `json:"held"`
	Took       float64 `json:"took"`
}

func (s *Server) batch(ctx context.Context, params batchParams) (batchResult, error) {
	run := func(ctx context.Context, conn repl.Conn) (batchResult, error) {
		if leased, ok := conn.(*session); ok {
			conn = leased.Conn
		}
		answer, err := conn.(repl.Batcher).Batch(ctx, params.Reads)
		result := batchResult{Status: answer.Status, TotalHeld: answer.TotalHeld.Seconds()}
		for _, reply := range answer.Replies {
			result.Replies = append(result.Replies, encodeReply(reply))
		}
		return result, err
	}
	return withConn(ctx, s, params.sessionParams, false, run)
}

func encodeReply(reply repl.Reply) batchReply {
	encoded := batchReply{
		Results:    reply.Results,
		Version:    reply.Version,
		Mirrored:   reply.Mirrored,
		Age:        reply.Age.Seconds(),
		MixedTicks: reply.MixedTicks,
		Held:       reply.Held.Seconds(),
		Took:       reply.Took.Seconds(),
	}
	if reply.Err != nil {
		encoded.Error = reply.Err.Error()
		encoded.Place, _ = errors.AsType[*repl.Error](reply.Err)
	}
	return encoded
}

// Batch implements [repl.Batcher].
func (c *client) Batch(ctx context.Context, reads []repl.Read) (repl.Batch, error) {
	reads = slices.Clone(reads)
	for i := range reads {
		args, err := wireArguments(reads[i].Args)
		if err != nil {
			return repl.Batch{}, err
		}
		reads[i].Args = args
	}

	result, err := callConnected[batchResult](ctx, c, "batch", batchParams{sessionParams: c.session, Reads: reads})
	if rpcErr, ok := errors.AsType[*rpcError](err); ok && rpcErr.Code == codeUnknownMethod {
		return repl.Batch{}, fmt.Errorf("the game was built with an older ecsctl: %w", errors.ErrUnsupported)
	}
	if err != nil {
		return repl.Batch{}, err
	}
	if len(result.Replies) != len(reads) {
		return repl.Batch{}, fmt.Errorf("the game sent %d replies to %d reads", len(result.Replies), len(reads))
	}

	answer := repl.Batch{Status: result.Status, TotalHeld: fromSeconds(result.TotalHeld)}
	for _, reply := range result.Replies {
		answer.Replies = append(answer.Replies, decodeReply(reply))
	}
	return answer, nil
}

func decodeReply(encoded batchReply) repl.Reply {
	reply := repl.Reply{
		Results:    encoded.Results,
		Version:    encoded.Version,
		Mirrored:   encoded.Mirrored,
		Age:        fromSeconds(encoded.Age),
		MixedTicks: encoded.MixedTicks,
		Held:       fromSeconds(encoded.Held),
		Took:       fromSeconds(encoded.Took),
	}
	switch {
	case encoded.Place != nil:
		reply.Err = encoded.Place
	case encoded.Error != "":
		reply.Err = errors.New(encoded.Error)
	}
	return reply
}

func fromSeconds(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
