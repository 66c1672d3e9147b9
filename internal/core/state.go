package core

// State is a summary of where a world stands.
type State struct {
	// Backend names the storage, for the info command.
	Backend string
	// External is set if the data is in a game's own storage.
	External bool
	// Durable is set if the world is in a database, whose address is then in Database.
	Durable  bool
	Database string
	// Sampled is set for a game in another process. Its ticks are samples, and a
	// pause stops only its virtual time.
	Sampled bool
	// Refuses has the reason for each command that cannot work here, by the command's name.
	Refuses map[string]string

	Paused bool
	// Next is the system that would run next.
	Next string
	// Version changes with every commit that changes something, and on pause and resume.
	Version uint64
	// Stop is the reason for the pause, if the world stopped by itself and has not moved since.
	Stop *Stop
	// Stops counts the stops so far.
	Stops uint64
	// Paced is set once the game has called Tick. The world's rate then has no effect.
	Paced bool
	// HistoryLimit is the game's own bound on history, in bytes.
	HistoryLimit int
}

// State returns where the world stands.
func (w *World) State() State {
	traits := w.store.Backend.Traits()
	state := State{
		Backend:      traits.Name,
		External:     w.external != nil,
		Durable:      w.store.Durable != nil,
		Database:     traits.Database,
		Sampled:      w.sampledGame() != nil,
		Refuses:      traits.Refuses,
		Paused:       w.Paused(),
		Version:      w.version,
		Stop:         w.stop,
		Stops:        w.stopCount,
		Paced:        w.pacedByGame,
		HistoryLimit: w.historyLimit,
	}
	if next := w.nextSystem(); next != nil {
		state.Next = next.Name
	}
	return state
}
