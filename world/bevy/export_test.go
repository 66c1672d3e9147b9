package bevy

// Lost reports whether g has noticed the end of its game.
func Lost(g *Game) bool { return g.session.IsDisconnected() }
