package redisproc

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const slots = 16384

// Cluster is a running cluster. Replicas[i], if there is one, began as the replica of Primaries[i].
type Cluster struct {
	Primaries, Replicas []*Server
}

// StartCluster runs a cluster with the slots shared evenly, gives the first
// primaries a replica each, and waits until it serves.
func (p Program) StartCluster(primaries, replicas int, args ...string) (*Cluster, error) {
	cluster := &Cluster{}
	if err := cluster.form(p, primaries, replicas, args); err != nil {
		cluster.Stop()
		return nil, err
	}
	return cluster, nil
}

func (c *Cluster) form(program Program, primaries, replicas int, args []string) error {
	for i := range primaries + replicas {
		bus, err := FreePort()
		if err != nil {
			return err
		}
		node, err := program.Start(append([]string{
			"--cluster-enabled", "yes", "--cluster-port", strconv.Itoa(bus), "--repl-diskless-sync-delay", "0",
		}, args...)...)
		if err != nil {
			return err
		}
		host, port, _ := net.SplitHostPort(node.Addr)
		earlier := c.Nodes()
		if i < primaries {
			c.Primaries = append(c.Primaries, node)
			if _, err = node.Do("CLUSTER", "SET-CONFIG-EPOCH", i+1); err == nil {
				_, err = node.Do("CLUSTER", "ADDSLOTSRANGE", i*slots/primaries, (i+1)*slots/primaries-1)
			}
		} else {
			c.Replicas = append(c.Replicas, node)
		}
		for _, other := range earlier {
			if err == nil {
				_, err = other.Do("CLUSTER", "MEET", host, port, bus)
			}
		}
		if err != nil {
			return err
		}
	}
	for i, replica := range c.Replicas {
		id, err := c.Primaries[i].Do("CLUSTER", "MYID")
		if err != nil {
			return err
		}
		if err := replica.Await("OK", "CLUSTER", "REPLICATE", id); err != nil {
			return err
		}
	}
	return c.awaitReady()
}

func (c *Cluster) awaitReady() error {
	for _, node := range c.Nodes() {
		if err := node.Await("cluster_state:ok", "CLUSTER", "INFO"); err != nil {
			return err
		}
		for i, replica := range c.Replicas {
			id, _ := c.Primaries[i].Do("CLUSTER", "MYID")
			if err := node.Await(replica.Addr, "CLUSTER", "REPLICAS", id); err != nil {
				return err
			}
			if err := replica.Await("master_link_status:up", "INFO", "replication"); err != nil {
				return err
			}
		}
	}
	return nil
}

// Nodes returns the primaries and then the replicas.
func (c *Cluster) Nodes() []*Server {
	return append(c.Primaries[:len(c.Primaries):len(c.Primaries)], c.Replicas...)
}

// URL returns the first node's URL.
func (c *Cluster) URL() string { return c.Primaries[0].URL() }

// Stop kills every node.
func (c *Cluster) Stop() {
	for _, node := range c.Nodes() {
		node.Stop()
	}
}

// Do sends one command to this server alone, and returns the reply as text.
func (s *Server) Do(args ...any) (string, error) {
	client := redis.NewClient(&redis.Options{Addr: s.Addr, Protocol: 2, DisableIdentity: true, ReadTimeout: startPatience})
	defer client.Close()
	reply, err := client.Do(context.Background(), args...).Result()
	return fmt.Sprint(reply), err
}

// Await repeats a command until its reply holds want.
func (s *Server) Await(want string, args ...any) error {
	deadline := time.Now().Add(startPatience)
	for {
		reply, err := s.Do(args...)
		if err == nil && strings.Contains(reply, want) {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s never answered %v with %q; last it said %q (%w)", s.Addr, args, want, reply, err)
		}
		time.Sleep(25 * time.Millisecond)
	}
}
