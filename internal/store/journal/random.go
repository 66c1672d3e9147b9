package journal

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
)

// Rand returns the author's random number generator. It is seeded from the world's seed, the
// author's name, and the number of the author's transactions that have used random numbers. That
// count is therefore the whole state of a stream.
func (tx *Tx) Rand() *rand.Rand {
	if tx.rng == nil {
		stream := cmp.Or(tx.Stream, tx.author.streamName())
		hash := fnv.New64a()
		_, _ = fmt.Fprintf(hash, "%d %d %s", tx.Meta.Seed, tx.Meta.Timers[stream].Draws, stream)
		source := rand.NewPCG(hash.Sum64(), hash.Sum64()*0x9e3779b97f4a7c15)
		tx.rng = &generator{rand.New(source), source}
	}
	return tx.rng.Rand
}

// generator is a random number generator together with its state.
type generator struct {
	*rand.Rand
	source *rand.PCG
}

// RandState is the state of a transaction's random number generator at one moment.
type RandState struct {
	rng    *generator
	source rand.PCG
}

// RandState returns the present state, for [Tx.RestoreRand].
func (tx *Tx) RandState() RandState {
	if tx.rng == nil {
		return RandState{}
	}
	return RandState{tx.rng, *tx.rng.source}
}

// RestoreRand takes back the random numbers that were drawn since state was taken.
func (tx *Tx) RestoreRand(state RandState) {
	tx.rng = state.rng
	if tx.rng != nil {
		*tx.rng.source = state.source
	}
}

// UsedRand reports whether tx has used random numbers.
func (tx *Tx) UsedRand() bool { return tx.rng != nil }

// countDraws advances the author's random stream in m, if tx used random numbers.
func (tx *Tx) countDraws(m *Meta) {
	if tx.rng != nil {
		timer := m.Timers[tx.author.streamName()]
		timer.Draws++
		m.SetTimer(tx.author.streamName(), timer)
	}
}
