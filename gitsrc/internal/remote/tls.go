package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
)

func tlsSettings(u *url.URL, s Settings) (*tls.Config, error) {
	if u.Scheme != "https" {
		return nil, nil
	}
	file := func(variable, name string) string {
		return s.Env.ExpandHome(cmp.Or(s.Env.Get(variable), config.Last(s.Config.HTTP(name, u))))
	}
	verify := s.Config.HTTP("sslverify", u)
	_, noVerify := s.Env.Lookup("GIT_SSL_NO_VERIFY")
	c := &tls.Config{InsecureSkipVerify: noVerify || verify != nil && !config.IsTrue(config.Last(verify))}

	// Git for Windows names its own bundle even where it was set up to trust Windows' store.
	schannel := runtime.GOOS == "windows" && strings.EqualFold(config.Last(s.Config.HTTP("sslbackend", u)), "schannel")
	useBundle := !schannel || config.IsTrue(config.Last(s.Config.HTTP("schannelusesslcainfo", u)))
	var authorities []string
	if dir := file("GIT_SSL_CAPATH", "sslcapath"); dir != "" && !schannel {
		authorities, _ = filepath.Glob(filepath.Join(dir, "*"))
	}
	if name := file("GIT_SSL_CAINFO", "sslcainfo"); name != "" && useBundle {
		if _, err := os.Stat(name); err != nil {
			return nil, fmt.Errorf("http.sslCAInfo: %w", err)
		}
		authorities = append(authorities, name)
	}
	for _, name := range authorities {
		c.RootCAs = cmp.Or(c.RootCAs, x509.NewCertPool())
		pem, _ := os.ReadFile(name) // an unreadable file adds no certificates
		c.RootCAs.AppendCertsFromPEM(pem)
	}
	if name := file("GIT_SSL_CERT", "sslcert"); name != "" {
		pair, err := tls.LoadX509KeyPair(name, cmp.Or(file("GIT_SSL_KEY", "sslkey"), name))
		if err != nil {
			return nil, fmt.Errorf("http.sslCert: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}
