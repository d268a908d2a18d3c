package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	hostkeys "github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/moddiff/moddiff/gitsrc/internal/process"
)

// dialBuiltinSSH connects on a machine without ssh. It uses the agent, the usual
// keys if they have no passphrase, and the known hosts; it reads no ssh_config.
func dialBuiltinSSH(ctx context.Context, u *url.URL, s Settings) (_ *conn, err error) {
	tcp, err := dialTCP(ctx, u, "22", s)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = tcp.Close() })()
	defer func() {
		if err != nil {
			_ = tcp.Close()
		}
	}()
	host := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "22"))
	config := &ssh.ClientConfig{User: cmp.Or(u.User.Username(), s.Env.Get("USER"), s.Env.Get("USERNAME"), account().Username)}
	if config.HostKeyCallback, config.HostKeyAlgorithms, err = knownHost(host, s.Env); err != nil {
		return nil, err
	}
	signers, release := userKeys(ctx, s)
	defer release()
	config.Auth = []ssh.AuthMethod{ssh.PublicKeys(signers...)}

	_ = tcp.SetDeadline(time.Now().Add(s.stall)) // there is no prompt, even at a terminal
	c, channels, requests, err := ssh.NewClientConn(tcp, host, config)
	if _, ok := errors.AsType[*knownhosts.KeyError](err); ok {
		return nil, errors.New("ssh: the host key is not the one in known_hosts")
	} else if _, broken := errors.AsType[net.Error](err); broken || errors.Is(err, io.EOF) {
		return nil, faultError{err}
	} else if err != nil {
		return nil, err
	}
	defer tcp.SetDeadline(time.Time{}) //nolint:errcheck // a connection that is broken fails at its next use
	return startUploadPack(ssh.NewClient(c, channels, requests), u, s)
}

func startUploadPack(client *ssh.Client, u *url.URL, s Settings) (*conn, error) {
	session, err := client.NewSession()
	if err != nil {
		return nil, err
	}
	_ = session.Setenv("GIT_PROTOCOL", s.protocol()) // a server that refuses speaks version 0
	stderr := &stderrTail{}
	session.Stderr = stderr
	stdin, inErr := session.StdinPipe()
	stdout, outErr := session.StdoutPipe()
	if err := errors.Join(inErr, outErr, session.Start(uploadPack(u))); err != nil {
		return nil, err
	}
	return &conn{stdout, stdin, stderr.ending(func() { _ = client.Close() }, func() error {
		_ = stdin.Close()
		return session.Wait()
	})}, nil
}

// knownHost returns the check of a host's key, and the kinds of key that can pass it.
func knownHost(host string, env process.Env) (ssh.HostKeyCallback, []string, error) {
	files := []string{"/etc/ssh/ssh_known_hosts"}
	if home := env.Home(); home != "" {
		files = append(files, filepath.Join(home, ".ssh", "known_hosts"))
	}
	check, err := knownhosts.New(slices.DeleteFunc(files, func(name string) bool { return !exists(name) })...)
	if err != nil {
		return nil, nil, err
	}
	algorithms := hostkeys.HostKeyAlgorithms(check, host)
	if len(algorithms) == 0 {
		return nil, nil, fmt.Errorf("ssh: the host key of %s is not in known_hosts", host)
	}
	return check, algorithms, nil
}

// userKeys returns the keys that can be used without asking, until release is called.
func userKeys(ctx context.Context, s Settings) (signers []ssh.Signer, release func()) {
	release = func() {}
	if socket := s.Env.Get("SSH_AUTH_SOCK"); socket != "" {
		if c, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
			_ = c.SetDeadline(time.Now().Add(s.stall))
			signers, _ = agent.NewClient(c).Signers() // without the agent's keys, the files' may do
			release = func() { _ = c.Close() }
		}
	}
	if home := s.Env.Home(); home != "" {
		for _, name := range defaultKeys(filepath.Join(home, ".ssh")) {
			pem, _ := os.ReadFile(name)
			if signer, err := ssh.ParsePrivateKey(pem); err == nil {
				signers = append(signers, signer)
			}
		}
	}
	return signers, release
}
