package core

import (
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Stats describes the recent runs of one system.
type Stats struct {
	Runs int64
	// Touched counts the entities that its last run changed. It is known only if WasRecorded is set.
	Touched int
	// WasRecorded is set if every change of its last run was recorded.
	WasRecorded bool
	// Mean and Worst are taken over its last 64 runs.
	Mean, Worst time.Duration
	// Failure is the error of its last run, or nil.
	Failure error
}

// systemStats is what a world remembers of one system's runs.
type systemStats struct {
	runs int64
	// durations is a ring buffer of the latest runs.
	durations   [64]time.Duration
	touched     int
	wasRecorded bool
	turnover    Turnover
	failure     error

	// pausedTime and pausedTicks have passed since the system last ran during a pause.
	pausedTime  float64
	pausedTicks int64
}

// Stats describes the recent runs of a system.
func (w *World) Stats(system string) Stats {
	s := w.statsOf(system)
	stats := Stats{Runs: s.runs, Touched: s.touched, WasRecorded: s.wasRecorded, Failure: s.failure}
	recent := s.durations[:min(s.runs, int64(len(s.durations)))]
	if len(recent) == 0 {
		return stats
	}
	var total time.Duration
	for _, took := range recent {
		total += took
	}
	stats.Mean = total / time.Duration(len(recent))
	stats.Worst = slices.Max(recent)
	return stats
}

func (w *World) statsOf(system string) *systemStats {
	if w.systemStats[system] == nil {
		w.systemStats[system] = &systemStats{}
	}
	return w.systemStats[system]
}

// addRun notes one run. entry is nil if the run was not recorded.
func (s *systemStats) addRun(took time.Duration, failure error, entry *journal.Entry) {
	s.durations[s.runs%int64(len(s.durations))] = took
	s.runs++
	s.failure = failure
	s.touched = 0
	s.wasRecorded = entry != nil && entry.Coverage == journal.CoversAll
	if entry != nil {
		s.touched = entry.Touched()
		spawned, despawned := entry.SpawnsAndDespawns()
		s.turnover.Spawned += int64(spawned)
		s.turnover.Despawned += int64(despawned)
	}
}
