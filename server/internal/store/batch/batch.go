// Package batch commits concurrent writes together. It has no timer: a batch is whatever has queued up
// while the one before was being committed.
package batch

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// The most that one batch holds. A larger write is a batch by itself.
const (
	maxJobs  = 256
	maxBytes = 2 << 20
)

// crowdMemory keeps one lone job in a crowd from starting a series of them, each committed before the next can join it.
const crowdMemory = 16

// Job is one write. The commit function sets its Receipt or its Err.
type Job struct {
	store.Write
	Receipt store.Receipt
	Err     error

	abandoned <-chan struct{}
	done      chan struct{}
}

// Queue hands writes to a commit function, one batch at a time.
type Queue struct {
	commit func([]*Job) error
	inline bool
	wake   chan struct{}
	worker sync.WaitGroup

	mu      sync.Mutex
	idle    sync.Cond // signalled when busy turns false
	waiting []*Job
	busy    bool // somebody is committing, and will see to those waiting
	crowded int  // how many more lone jobs it takes to believe that a crowd has gone
	closed  bool
}

// New starts a queue. An error from commit fails the whole batch. With inline set, a lone writer commits on
// its own goroutine, which saves two switches but means that it cannot leave when its context ends.
func New(commit func([]*Job) error, inline bool) *Queue {
	q := &Queue{commit: commit, inline: inline, wake: make(chan struct{}, 1)}
	q.idle.L = &q.mu
	q.worker.Go(func() {
		for range q.wake {
			q.drain()
		}
	})
	return q
}

// Write commits w with whatever else is waiting.
func (q *Queue) Write(ctx context.Context, w store.Write) (store.Receipt, error) {
	if err := ctx.Err(); err != nil {
		return store.Receipt{}, err
	}
	if err := validate(w); err != nil {
		return store.Receipt{}, err
	}
	job := &Job{Write: w}
	q.mu.Lock()
	if q.closed {
		q.mu.Unlock()
		return store.Receipt{}, store.ErrClosed
	}
	first := !q.busy
	q.busy = true
	if first && q.inline && q.crowded == 0 {
		q.mu.Unlock()
		q.run([]*Job{job})
		if q.more() {
			q.wake <- struct{}{}
		}
		return job.Receipt, job.Err
	}
	job.abandoned, job.done = ctx.Done(), make(chan struct{})
	q.waiting = append(q.waiting, job)
	q.mu.Unlock()
	if first {
		q.wake <- struct{}{}
	}
	select {
	case <-job.done:
		return job.Receipt, job.Err
	case <-ctx.Done():
		return store.Receipt{}, ctx.Err()
	}
}

// Close commits what is waiting and refuses further writes.
func (q *Queue) Close() {
	q.mu.Lock()
	again := q.closed
	q.closed = true
	for q.busy {
		q.idle.Wait()
	}
	q.mu.Unlock()
	if !again {
		close(q.wake)
	}
	q.worker.Wait()
}

// more reports whether jobs are waiting. If none is, the caller's turn is over.
func (q *Queue) more() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) > 0 {
		q.crowded = crowdMemory
		return true
	}
	q.busy = false
	q.idle.Broadcast()
	return false
}

func (q *Queue) drain() {
	for more := true; more; more = q.more() {
		// Only whoever is busy writes crowded. In a crowd, let the goroutines that are about to write join this batch.
		if q.crowded > 0 {
			runtime.Gosched()
		}
		jobs := q.take()
		if len(jobs) > 0 {
			q.run(jobs)
		}
		for _, job := range jobs {
			close(job.done)
		}
	}
}

// take removes the next batch from the queue, and drops the jobs whose writers have left.
func (q *Queue) take() []*Job {
	q.mu.Lock()
	defer q.mu.Unlock()
	jobs := make([]*Job, 0, min(len(q.waiting), maxJobs))
	taken, bytes := 0, 0
	for ; taken < len(q.waiting) && len(jobs) < maxJobs && bytes < maxBytes; taken++ {
		job := q.waiting[taken]
		select {
		case <-job.abandoned:
		default:
			jobs = append(jobs, job)
			bytes += job.Size()
		}
	}
	q.waiting = slices.Delete(q.waiting, 0, taken)
	if q.crowded = max(0, q.crowded-1); len(jobs) > 1 {
		q.crowded = crowdMemory
	}
	return jobs
}

func (q *Queue) run(jobs []*Job) {
	if err := q.commit(jobs); err != nil {
		for _, job := range jobs {
			job.Receipt, job.Err = store.Receipt{}, err
		}
	}
}

// Size returns the bytes of the values and entries that the job writes.
func (j *Job) Size() int {
	bytes := 0
	for _, put := range j.Puts {
		bytes += len(put.Value)
	}
	for _, entry := range j.Appends {
		bytes += len(entry.Data)
	}
	return bytes
}

// validate refuses a write that would fail its whole batch.
func validate(w store.Write) error {
	for _, put := range w.Puts {
		for _, index := range put.Indexes {
			if index == "" || strings.ContainsRune(index, 0) {
				return fmt.Errorf("%q cannot name an index: it is empty or holds a zero byte", index)
			}
		}
	}
	for _, entry := range w.Appends {
		if _, err := store.Place(entry.Stream, entry.At); err != nil {
			return err
		}
	}
	return nil
}
