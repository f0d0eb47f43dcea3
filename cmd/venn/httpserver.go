package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/vennkit/venn/internal/httpconn"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	writeStall     = time.Minute
	maxConnections = 10_000
)

// httpFlags say how the web app is served.
type httpFlags struct {
	HTTP           string        `help:"Where to serve the web app." default:"127.0.0.1:8080" placeholder:"127.0.0.1:8080"`
	TLSCert        string        `help:"Serve HTTPS with this PEM certificate chain." placeholder:"FILE" and:"tls" group:"HTTP"`
	TLSKey         string        `help:"The certificate's PEM private key." placeholder:"FILE" and:"tls" group:"HTTP"`
	PublicURL      string        `help:"The address users reach the app at, if it is behind a proxy." placeholder:"URL" group:"HTTP"`
	TrustedProxies []string      `help:"Addresses or CIDR ranges whose X-Forwarded-For header is believed." placeholder:"CIDR" group:"HTTP"`
	MaxRequests    int           `help:"Answer 503 when this many requests are in flight." default:"1024" group:"HTTP"`
	RequestTimeout time.Duration `help:"The longest a read may take. Writes, imports and downloads have no limit." default:"30s" group:"HTTP"`
	ShutdownGrace  time.Duration `help:"How long requests in flight may take to finish at shutdown." default:"25s" group:"HTTP"`
}

// listenHTTP opens the HTTP port, and returns it with the URL that it answers at.
func (f httpFlags) listenHTTP() (net.Listener, string, error) {
	var config *tls.Config
	if f.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
		if err != nil {
			return nil, "", fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
		}
		config = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	listener, err := listen("--http", f.HTTP)
	if err != nil {
		return nil, "", err
	}
	addr := *listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1) // a link to 0.0.0.0 opens in few browsers
	}
	listener = httpconn.Listener{Listener: netutil.LimitListener(listener, maxConnections), Stall: writeStall}
	if config != nil {
		return tls.NewListener(listener, config), "https://" + addr.String(), nil
	}
	return listener, "http://" + addr.String(), nil
}

// serveHTTP answers until ctx ends, then gives requests in flight a while to finish.
func (f httpFlags) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, ConnContext: httpconn.Context,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	slog.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), f.ShutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	slog.Warn("cutting off requests that did not finish in time")
	return server.Close()
}
