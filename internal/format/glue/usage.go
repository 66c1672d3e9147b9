package glue

const mapsUsage = `	ecsctl.Attach("mygame", ecsctlMaps[Entity]{
		// Import "iter" and "maps". g.living is any map that has every entity.
		Entities: func() iter.Seq[Entity] { return maps.Keys(g.living) },
		Alive:    func(e Entity) bool { _, ok := g.living[e]; return ok },
		Components: []ecsctlStore[Entity]{
			ecsctlMap("position", &g.positions), // one line for each map
		},
		// These are optional. They let you write @orc, spawn and despawn.
		Name:    func(e Entity) string { return g.names[e] },
		Spawn:   func() Entity { return g.spawn() },
		Despawn: func(e Entity) { g.despawn(e) },
	})`

const structsUsage = `	ecsctl.Attach("mygame", ecsctlStructs[Actor, int]{
		Entities: func() []*Actor { return g.actors },
		ID:       func(a *Actor) int { return a.ID },
		// These are optional. They let you write @orc, spawn and despawn.
		Name:    func(a *Actor) string { return a.Name },
		Spawn:   func() *Actor { return g.addActor() },
		Despawn: func(a *Actor) { g.removeActor(a) },
	})`

const loopUsage = `

	// In every frame:
	ecsctl.Frame(dt)                      // dt is a time.Duration
	ecsctl.System("movement", g.movement) // or SystemOf(s, func() { s.Update(w) })`

// Usage returns the lines that a game adds to its own code.
func Usage(options Options) string {
	switch {
	case options.ArkTools:
		return `	ecsctl.AttachApp("mygame", app) // before app.Run or app.Initialize`
	case options.Kind == "maps":
		return mapsUsage + loopUsage
	case options.Kind == "structs":
		return structsUsage + loopUsage
	}
	return `	ecsctl.Attach("mygame", world) // again for each new world` + loopUsage
}
