package journal

import "time"

// RecordingTime returns the total time spent on recording the runs of systems, and on comparing an
// external game with its shadow. It needs no transaction.
func (s *Store) RecordingTime() time.Duration { return time.Duration(s.recording.Load()) }

// startRecordingClock returns the present time if tx is a system run, and otherwise the zero time.
func (tx *Tx) startRecordingClock() time.Time {
	if !tx.author.IsRun() {
		return time.Time{}
	}
	return time.Now()
}

func (tx *Tx) stopRecordingClock(start time.Time) {
	if !start.IsZero() {
		tx.store.recording.Add(int64(time.Since(start)))
	}
}
