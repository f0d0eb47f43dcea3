package store

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

// A parser's error may quote the password, so none is passed on.
var errBadURL = fault.Invalid("the Redis URL should look like redis://user:password@host:6379, with special characters " +
	"in the password percent-encoded; it may add ?addr=, master_name=, sentinel_username=, sentinel_password=, ca_file=, cert_file= and key_file=")

// parseURL reads a redis://, rediss:// or unix:// URL. The first address is the URL's own.
func parseURL(raw string) (*redis.UniversalOptions, error) {
	parsed, err := url.Parse(strings.TrimSpace(raw))
	// A bare / ? or # in a password makes its start look like the port, which errors would then show.
	if err != nil || strings.Contains(parsed.Path+parsed.Fragment, "@") || parsed.User == nil && strings.Contains(parsed.RawQuery, "@") {
		return nil, errBadURL
	}
	query := parsed.Query()
	take := func(name string) string {
		defer query.Del(name)
		return query.Get(name)
	}
	moreAddrs := query["addr"]
	query.Del("addr")
	settings := &redis.UniversalOptions{
		MasterName: take("master_name"), SentinelUsername: take("sentinel_username"), SentinelPassword: take("sentinel_password"),
	}
	authority, certificate, key := take("ca_file"), take("cert_file"), take("key_file")
	if len(query) > 0 {
		return nil, errBadURL
	}
	parsed.Scheme, parsed.RawQuery = strings.Replace(parsed.Scheme, "valkey", "redis", 1), ""
	server, err := redis.ParseURL(parsed.String())
	if err != nil {
		return nil, errBadURL
	}
	settings.Addrs = append([]string{server.Addr}, moreAddrs...)
	settings.Username, settings.Password, settings.DB, settings.TLSConfig = server.Username, server.Password, server.DB, server.TLSConfig
	if authority+certificate+key != "" {
		if settings.TLSConfig == nil {
			return nil, fault.Invalid("ca_file, cert_file and key_file need a rediss:// URL")
		}
		if err := loadCertificates(settings.TLSConfig, authority, certificate, key); err != nil {
			return nil, fault.Invalid("cannot use the certificates named in the Redis URL: %v", err)
		}
	}
	return settings, nil
}

func loadCertificates(config *tls.Config, authority, certificate, key string) error {
	if authority != "" {
		pem, err := os.ReadFile(authority)
		if err != nil {
			return err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return errors.New(authority + " holds no PEM certificate")
		}
	}
	if certificate+key == "" {
		return nil
	}
	pair, err := tls.LoadX509KeyPair(certificate, cmp.Or(key, certificate))
	config.Certificates = []tls.Certificate{pair}
	return err
}
