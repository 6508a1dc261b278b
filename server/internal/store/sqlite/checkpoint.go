package sqlite

import "sync"

// checkpointBytes is roughly how much the journal takes between checkpoints.
const checkpointBytes = 8 << 20

// checkpointer moves the journal into the database beside the writer. Left to SQLite, that happens inside a commit,
// and every call waits while megabytes are synced. SQLite's own checkpoints remain, for a journal that grows past these.
type checkpointer struct {
	conn    *writer
	wake    chan struct{}
	running sync.WaitGroup
	pending int // bytes since the last wake; guarded by the store's writing
}

func startCheckpointer(source string, writing *sync.Mutex) (*checkpointer, error) {
	conn, err := openWriter(source)
	if err != nil {
		return nil, err
	}
	c := &checkpointer{conn: conn, wake: make(chan struct{}, 1)}
	c.running.Go(func() {
		for range c.wake {
			c.pass()
			c.pass()
			// The journal starts over only once all of it has been moved. By now little is left.
			writing.Lock()
			c.pass()
			writing.Unlock()
		}
	})
	return c, nil
}

func (c *checkpointer) pass() {
	c.conn.exec("PRAGMA wal_checkpoint(PASSIVE)")
	c.conn.err = nil // The journal keeps what was not moved, and a failing disk shows in the commits.
}

// wrote notes a commit of this many bytes, which dirties a few pages besides.
func (c *checkpointer) wrote(bytes int) {
	if c.pending += bytes + 12<<10; c.pending >= checkpointBytes {
		c.pending = 0
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
}

// close must follow the last commit.
func (c *checkpointer) close() error {
	close(c.wake)
	c.running.Wait()
	return c.conn.close()
}
