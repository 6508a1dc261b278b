package redistest

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
)

// Sentinel is a master and its replica, watched by one Sentinel.
type Sentinel struct {
	// URL is what `sayso serve --redis` takes.
	URL      string
	Nodes    [2]*Server
	Sentinel *Server
}

// StartSentinel starts both servers with these arguments, and returns once a failover is possible.
func StartSentinel(tb testing.TB, args ...string) *Sentinel {
	tb.Helper()
	g := &Sentinel{Nodes: [2]*Server{Start(tb, args...), Start(tb, args...)}}
	host, port, _ := net.SplitHostPort(g.Nodes[0].Addr)
	g.Nodes[1].Do("replicaof", host, port)
	g.Nodes[1].Do("config", "rewrite")
	testenv.Eventually(tb, "the replica to sync", func() bool { return g.Nodes[1].Info("master_link_status") == "up" })
	// The Sentinel is slow to give up on a master by itself, so that a busy machine causes no failover.
	g.Sentinel = start(tb, fmt.Sprintf("sentinel monitor main %s %s 1\nsentinel down-after-milliseconds main 120000\n", host, port), "--sentinel")
	g.URL = "redis+sentinel://" + g.Sentinel.Addr + "/main"
	g.Settle()
	return g
}

// Roles returns the master and the replica, as the Sentinel sees them.
func (g *Sentinel) Roles() (master, replica *Server) {
	g.Sentinel.tb.Helper()
	address, _ := g.Sentinel.Do("sentinel", "get-master-addr-by-name", "main").([]any)
	if len(address) == 2 && fmt.Sprintf("%s:%s", address...) == g.Nodes[1].Addr {
		return g.Nodes[1], g.Nodes[0]
	}
	return g.Nodes[0], g.Nodes[1]
}

// Settle waits until the replica follows the master, and the Sentinel could promote it.
func (g *Sentinel) Settle() {
	g.Sentinel.tb.Helper()
	testenv.Eventually(g.Sentinel.tb, "the Sentinel to see a sound replica", func() bool {
		_, replica := g.Roles()
		return replica.Info("master_link_status") == "up" && g.flags("replicas") == "slave" && g.flags("masters") == "master"
	})
}

// flags returns what the Sentinel thinks of its one master or replica, once it has heard from it.
func (g *Sentinel) flags(kind string) string {
	args := []any{"sentinel", kind}
	if kind == "replicas" {
		args = append(args, "main")
	}
	fields := map[any]any{}
	for _, instance := range g.Sentinel.Do(args...).([]any) {
		for pair := range slices.Chunk(instance.([]any), 2) {
			fields[pair[0]] = pair[1]
		}
	}
	if fields["runid"] == "" {
		return ""
	}
	return fmt.Sprint(fields["flags"])
}

// Failover kills the master if it is running, has the Sentinel promote the replica, and brings the old master back as its replica.
func (g *Sentinel) Failover() {
	g.Sentinel.tb.Helper()
	master, replica := g.Roles()
	master.Kill()
	testenv.Eventually(g.Sentinel.tb, "the Sentinel to start a failover", func() bool {
		return g.Sentinel.Client.Do(context.Background(), "sentinel", "failover", "main").Err() == nil
	})
	testenv.Eventually(g.Sentinel.tb, "the replica's promotion", func() bool {
		now, _ := g.Roles()
		return now == replica
	})
	master.Restart()
	// The Sentinel would do this too, several seconds later.
	host, port, _ := net.SplitHostPort(replica.Addr)
	master.Do("replicaof", host, port)
	master.Do("config", "rewrite")
	g.Settle()
}

// Cluster is two masters that share the slots.
type Cluster struct {
	// URL is what `sayso serve --redis` takes.
	URL   string
	Nodes [2]*Server
}

// StartCluster starts a cluster, and returns once it serves every slot.
func StartCluster(tb testing.TB) *Cluster {
	tb.Helper()
	c := new(Cluster)
	var bus string
	for i := range c.Nodes {
		bus = FreePort(tb)
		c.Nodes[i] = Start(tb, "--cluster-enabled", "yes", "--cluster-port", bus)
		c.Nodes[i].Do("cluster", "set-config-epoch", i+1)
		c.Nodes[i].Do("cluster", "addslotsrange", i*8192, i*8192+8191)
	}
	host, port, _ := net.SplitHostPort(c.Nodes[1].Addr)
	c.Nodes[0].Do("cluster", "meet", host, port, bus)
	for _, node := range c.Nodes {
		testenv.Eventually(tb, "the cluster to form", func() bool {
			return strings.Contains(node.Client.ClusterInfo(context.Background()).Val(), "cluster_state:ok")
		})
	}
	c.URL = "redis+cluster://" + c.Nodes[0].Addr + "," + c.Nodes[1].Addr
	return c
}
