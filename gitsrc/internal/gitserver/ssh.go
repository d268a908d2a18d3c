package gitserver

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// An SSH is a running sshd that lets the current user in with one key.
type SSH struct {
	URL        string // to which a repository's absolute path is appended
	User, Port string
	Key        ed25519.PrivateKey
	KeyFile    string // the text of one
	KnownHosts string // the text of one
}

// ServeSSH runs sshd with more lines of sshd_config until the test ends. It skips the test if there is none.
func ServeSSH(tb testing.TB, settings string) *SSH {
	tb.Helper()
	const sshd = "/usr/sbin/sshd"
	if _, err := exec.LookPath(sshd); err != nil || runtime.GOOS != "linux" {
		tb.Skip("sshd is not installed")
	}
	if os.Geteuid() == 0 {
		gittest.Check(tb, os.MkdirAll("/run/sshd", 0o755)) // where it drops root's rights
	}
	account, err := user.Current()
	gittest.Check(tb, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	gittest.Check(tb, err)
	address := listener.Addr().String()
	_, hostKey, hostFile := newKey(tb)
	key, public, keyFile := newKey(tb)

	dir := tb.TempDir()
	for name, text := range map[string]string{
		"host": hostFile,
		"keys": string(ssh.MarshalAuthorizedKey(public)),
		"config": fmt.Sprintf("HostKey %q\nAuthorizedKeysFile %q\nStrictModes no\nLogLevel QUIET\n%s\n",
			filepath.Join(dir, "host"), filepath.Join(dir, "keys"), settings),
	} {
		gittest.Check(tb, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	// One sshd for each connection, as under inetd: nobody can take the port in between.
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			socket, _ := conn.(*net.TCPConn).File()
			cmd := exec.CommandContext(tb.Context(), sshd, "-i", "-e", "-f", filepath.Join(dir, "config"))
			cmd.Stdin, cmd.Stdout = socket, socket
			if cmd.Start() == nil {
				running.Go(func() { _ = cmd.Wait() })
			}
			_, _ = socket.Close(), conn.Close()
		}
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	_, port, _ := net.SplitHostPort(address)
	return &SSH{
		URL: "ssh://" + account.Username + "@" + address, User: account.Username, Port: port,
		Key: key, KeyFile: keyFile, KnownHosts: knownhosts.Line([]string{address}, hostKey) + "\n",
	}
}

func newKey(tb testing.TB) (ed25519.PrivateKey, ssh.PublicKey, string) {
	raw, private, err := ed25519.GenerateKey(nil)
	gittest.Check(tb, err)
	public, err := ssh.NewPublicKey(raw)
	gittest.Check(tb, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	gittest.Check(tb, err)
	return private, public, string(pem.EncodeToMemory(block))
}
