package batch

import "time"

// origin says when some data was read from the world. Data that is read in slices has a range of
// versions and ticks.
type origin struct {
	firstVersion, lastVersion uint64
	firstTick, lastTick       int64
	// start is when the reading began.
	start time.Time
	// listedAt is when the entities were listed, if an earlier listing was reused. Otherwise it is zero.
	listedAt time.Time
}

// age returns how old the oldest of the data is, or 0 if all of it is of the given version.
func (o origin) age(version uint64) (age time.Duration) {
	if o.firstVersion != version || o.lastVersion != version {
		age = time.Since(o.start)
	}
	if !o.listedAt.IsZero() {
		age = max(age, time.Since(o.listedAt))
	}
	return age
}

// describe fills in how old a reply is, given the origins of its data and the version of its batch.
func (reply *Reply) describe(origins []origin, version uint64) {
	firstTick, lastTick := origins[0].firstTick, origins[0].lastTick
	reply.Version = origins[0].firstVersion
	for _, o := range origins {
		reply.Age = max(reply.Age, o.age(version))
		reply.Version = min(reply.Version, o.firstVersion)
		firstTick = min(firstTick, o.firstTick)
		lastTick = max(lastTick, o.lastTick)
	}
	reply.MixedTicks = mixedTicks(firstTick, lastTick)
}

// mixedTicks returns the number of ticks from first to last, or 0 if they are the same tick.
func mixedTicks(first, last int64) int64 {
	if last <= first {
		return 0
	}
	return last - first + 1
}
