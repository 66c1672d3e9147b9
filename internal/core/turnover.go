package core

import "github.com/ecsctl/ecsctl/internal/store/journal"

// Turnover counts the entities that one system has spawned and despawned in its recorded runs.
type Turnover struct {
	Spawned, Despawned int64
}

// Turnovers holds the [Turnover] of each system, by name.
type Turnovers map[string]Turnover

// TurnoversBefore returns the counts as they were before the entry of history with the given index.
// If that is the number of entries, they are the present counts.
func (w *World) TurnoversBefore(index int) Turnovers {
	all := Turnovers{}
	for name, stats := range w.systemStats {
		all[name] = stats.turnover
	}
	for _, entry := range w.history.Entries()[index:] {
		count, known := all[entry.Name]
		if !known || (!entry.IsRun() && entry.Cause != journal.ByAlways) {
			continue
		}
		spawned, despawned := entry.SpawnsAndDespawns()
		count.Spawned = max(count.Spawned-int64(spawned), 0)
		count.Despawned = max(count.Despawned-int64(despawned), 0)
		all[entry.Name] = count
	}
	return all
}

// Turnovers returns the present counts.
func (w *World) Turnovers() Turnovers { return w.TurnoversBefore(len(w.history.Entries())) }

// SetTurnovers replaces the counts, because the world has moved to another time.
func (w *World) SetTurnovers(all Turnovers) {
	for _, stats := range w.systemStats {
		stats.turnover = Turnover{}
	}
	for name, count := range all {
		w.statsOf(name).turnover = count
	}
}
