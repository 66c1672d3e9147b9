package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/repl"
)

// maxRounds limits the batches that one refresh may take.
const maxRounds = 64

var (
	errNotFetched    = errors.New("the reply has not been fetched yet")
	errTooManyRounds = errors.New("a pane needs too many reads")
)

// job is one run of a feed's read function. The function is written as if each of its commands
// went to the world, but the job answers them from batches that it shares with other jobs. When the
// function needs a reply that the job lacks, the job fetches it and calls the function again.
type job struct {
	// read calls the feed's read function, and keeps its value.
	read func(context.Context, repl.Conn) error
	// done is called on the event loop once the job has run.
	done func()
	// expected has the commands that the job is likely to send, such as those of the feed's last job.
	// If the job asks for the first, it fetches them all, so that several steps take only one batch.
	expected []repl.Read
	// minVersion and urgent are passed to the commands that run on a mirror.
	minVersion uint64
	urgent     bool
	// moment is the point in history that the commands look at, or nil for the present.
	moment *Moment

	replies map[string]fetchedReply
	// used has the commands that the last call of read got replies to.
	used []repl.Read
	// missing is the first command that the last call of read got no reply to, or nil.
	missing *repl.Read
	err     error
}

type fetchedReply struct {
	repl.Reply
	// asOf is the time at which the data was current.
	asOf time.Time
	// tick is that of the reply's batch, or 0 if the game did not give it.
	tick int64
}

func keyOf(read repl.Read) string {
	return fmt.Sprintf("%q %#v %d %d", read.Text, read.Args, read.Skip, read.MaxRows)
}

// jobConn is the connection that a job gives to its read function.
type jobConn struct {
	repl.Conn
	job *job
}

// Exec implements [repl.Conn].
func (c jobConn) Exec(_ context.Context, req repl.Request) ([]repl.Result, error) {
	return c.job.answer(readOf(req))
}

func readOf(req repl.Request) repl.Read {
	return repl.Read{Text: req.Text, Args: req.Args, Skip: req.Skip, MaxRows: req.MaxRows}
}

func (j *job) answer(read repl.Read) ([]repl.Result, error) {
	if j.missing != nil {
		return nil, errNotFetched
	}
	read = j.moment.rewrite(read)
	reply, ok := j.replies[keyOf(read)]
	if !ok {
		j.missing = &read
		return nil, errNotFetched
	}
	j.used = append(j.used, read)
	return reply.Results, reply.Err
}

// attempt calls the read function, and returns the commands to fetch before it can finish.
func (j *job) attempt(ctx context.Context, conn repl.Conn) []repl.Read {
	j.used = nil
	j.missing = nil
	j.err = j.read(ctx, jobConn{Conn: conn, job: j})
	if j.missing == nil {
		return nil
	}

	wanted := []repl.Read{*j.missing}
	if len(j.expected) > 0 && keyOf(j.expected[0]) == keyOf(*j.missing) {
		wanted = slices.Clone(j.expected)
	}
	j.expected = nil
	for i := range wanted {
		if wanted[i].Mirror {
			wanted[i].MinVersion = j.minVersion
			wanted[i].Urgent = j.urgent
		}
	}
	return wanted
}

// dropLiveReplies prepares a job that has read both a mirror and the world to read the world again.
// It reports false, and changes nothing, if the job is not of that kind or is too costly for a frame.
func (j *job) dropLiveReplies() bool {
	var live []repl.Read
	var liveCost cost
	for _, read := range j.used {
		if reply := j.replies[keyOf(read)]; !reply.Mirrored {
			live = append(live, read)
			liveCost.held += reply.Held
			liveCost.took += reply.Took
		}
	}
	if j.err != nil || len(live) == 0 || len(live) == len(j.used) || !liveCost.isCheap() {
		return false
	}
	for _, read := range live {
		delete(j.replies, keyOf(read))
	}
	j.expected = live
	return true
}

// runJobs runs jobs to their ends, in as few batches as it can. It returns the first batch, for its
// status. Every read that the screen makes by itself passes through here.
func runJobs(ctx context.Context, src source, jobs []*job) (first repl.Batch, err error) {
	unfinished := jobs
	for round := range maxRounds {
		var reads []repl.Read
		var owners []*job
		for _, j := range unfinished {
			for _, read := range j.attempt(ctx, src.conn) {
				reads = append(reads, read)
				owners = append(owners, j)
			}
		}
		if len(reads) == 0 && round > 0 {
			return first, nil
		}
		unfinished = slices.Compact(slices.Clone(owners))

		batch, err := src.fetch(ctx, reads, round == 0)
		if err != nil {
			fail(unfinished, err)
			return first, err
		}
		if round == 0 {
			first = batch
		}
		for i, reply := range batch.Replies {
			owners[i].replies[keyOf(reads[i])] = fetchedReply{Reply: reply, asOf: src.now().Add(-reply.Age), tick: batch.Status.Tick}
		}
	}
	fail(unfinished, errTooManyRounds)
	return first, nil
}

func fail(jobs []*job, err error) {
	for _, j := range jobs {
		j.err = err
	}
}

// measurement is what the replies of one job say about its data and its cost.
type measurement struct {
	cost
	mirrored bool
	// version is the oldest version of the world that a mirror answered from.
	version uint64
	// asOf is the time at which the oldest of the data was current.
	asOf time.Time
	// age is how old the oldest of the data was when it arrived.
	age time.Duration
	// mixedTicks is the largest [repl.Reply.MixedTicks].
	mixedTicks int64
	// tick is that of the last batch.
	tick int64
}

func (j *job) measure() (total measurement) {
	for _, reply := range j.replies {
		total.held += reply.Held
		total.took += reply.Took
		total.age = max(total.age, reply.Age)
		total.tick = max(total.tick, reply.tick)
		total.mixedTicks = max(total.mixedTicks, reply.MixedTicks)
		if total.asOf.IsZero() || reply.asOf.Before(total.asOf) {
			total.asOf = reply.asOf
		}
		if reply.Mirrored && (!total.mirrored || reply.Version < total.version) {
			total.mirrored = true
			total.version = reply.Version
		}
	}
	return total
}
