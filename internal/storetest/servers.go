package storetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/redisproc"
)

// OwnRedis starts a Redis that the test may configure, stop or break.
func OwnRedis(t testing.TB, args ...string) *redisproc.Server {
	t.Helper()
	server, err := redisproc.Redis.Start(args...)
	requireStarted(t, err)
	t.Cleanup(server.Stop)
	return server
}

// OwnCluster is OwnRedis for a cluster of three primaries, the first few with a replica.
func OwnCluster(t testing.TB, replicas int, args ...string) *redisproc.Cluster {
	t.Helper()
	cluster, err := redisproc.Redis.StartCluster(3, replicas, args...)
	requireStarted(t, err)
	t.Cleanup(cluster.Stop)
	return cluster
}

func requireStarted(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, exec.ErrNotFound) {
		Missing(t, err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually repeats try until it succeeds, and fails the test with its last error if it never does.
func Eventually(t testing.TB, try func() error) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if err := try(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// Certificate returns the files of a self-signed certificate for 127.0.0.1, fit for servers and clients.
func Certificate(t testing.TB) (certFile, keyFile string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = "test"
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	dir := t.TempDir()
	certFile, keyFile = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	if err := errors.Join(certErr, keyErr,
		os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600)); err != nil {
		t.Fatal(err)
	}
	return certFile, keyFile
}
