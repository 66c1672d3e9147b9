package core

// Announcer is a [Debugger] that can pass a message on to its clients.
type Announcer interface {
	Announce(text string)
}

// Announce shows a message from the game to every attached client.
func (w *World) Announce(text string) {
	if announcer, ok := w.debugger.(Announcer); ok {
		announcer.Announce(text)
	}
}
