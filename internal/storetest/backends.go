package storetest

import (
	"net"

	"github.com/alicebob/miniredis/v2"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/redisproc"
)

var backends = []*backend{
	{name: "miniredis", partitions: []int{1, 4}, start: startMiniredis},
	{name: "engine", partitions: []int{1, 8}, start: startEngine},
	{name: "redis", partitions: []int{1, 8}, start: startProgram(redisproc.Redis)},
	{name: "valkey", partitions: []int{1, 8}, start: startProgram(redisproc.Valkey)},
	{name: "cluster", partitions: []int{8}, start: startCluster},
}

func startMiniredis() (string, func(), error) {
	server, err := miniredis.Run()
	if err != nil {
		return "", nil, err
	}
	return "redis://" + server.Addr(), server.Close, nil
}

func startEngine() (string, func(), error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server, err := engine.Open(engine.Options{})
	if err != nil {
		return "", nil, err
	}
	go func() { _ = server.Serve(listener, engine.Access{}) }()
	return "redis://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

func startProgram(program redisproc.Program) func() (string, func(), error) {
	return func() (string, func(), error) {
		server, err := program.Start()
		if err != nil {
			return "", nil, err
		}
		return server.URL(), server.Stop, nil
	}
}

func startCluster() (string, func(), error) {
	cluster, err := redisproc.Redis.StartCluster(3, 0)
	if err != nil {
		return "", nil, err
	}
	return cluster.URL(), cluster.Stop, nil
}
