package brp

import (
	"context"
	"time"
)

// virtualTime holds the fields of Bevy's Time<Virtual> resource that this package uses.
// A nil *virtualTime stands for a game that has no such resource.
type virtualTime struct {
	Context struct {
		Paused bool `json:"paused"`
	} `json:"context"`
	Elapsed struct {
		Secs  int64 `json:"secs"`
		Nanos int64 `json:"nanos"`
	} `json:"elapsed"`
}

func virtualTimeRequest() request {
	return newRequest("world.get_resources", jsonObject{"resource": virtualTimePath})
}

// virtualTimeOf decodes the reply to a virtualTimeRequest. It returns nil if the request failed.
func virtualTimeOf(r reply) *virtualTime {
	var result struct{ Value *virtualTime }
	if err := r.decode(&result); err != nil {
		return nil
	}
	return result.Value
}

func (t *virtualTime) isPaused() bool { return t != nil && t.Context.Paused }

// isBefore reports whether both times are known, and t is the earlier.
func (t *virtualTime) isBefore(other *virtualTime) bool {
	return t != nil && other != nil && t.elapsed() < other.elapsed()
}

func (t *virtualTime) elapsed() time.Duration {
	return time.Duration(t.Elapsed.Secs)*time.Second + time.Duration(t.Elapsed.Nanos)
}

func (s *Session) hasVirtualTime() bool { return s.snapshot.time != nil }

// Paused implements [engine.Pauser]. It takes a new snapshot, since the game may have run.
func (s *Session) Paused(ctx context.Context) (bool, error) {
	if err := s.takeSnapshot(ctx); err != nil {
		return false, err
	}
	return s.snapshot.time.isPaused(), nil
}

// SetPaused implements [engine.Pauser]. In a game without virtual time it does nothing, so a
// breakpoint there stops only the sampling.
func (s *Session) SetPaused(ctx context.Context, paused bool) error {
	if !s.hasVirtualTime() {
		return nil
	}
	params := jsonObject{"resource": virtualTimePath, "path": "context.paused", "value": paused}
	return s.client.call(ctx, newRequest("world.mutate_resources", params)).err()
}

// Step implements [engine.SampledStepper].
func (s *Session) Step(ctx context.Context, system string) error {
	var params jsonObject
	if system != "" {
		params = jsonObject{"system": system}
	}
	return s.client.call(ctx, newRequest(s.stepMethod, params)).err()
}
