package web_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/web"
)

const stall = 400 * time.Millisecond

func TestDrippingReplyEnds(t *testing.T) {
	t.Parallel()
	server, client := proxytest.New(t, files), quick(web.Options{Stall: stall})
	server.Fail("", proxytest.Always, proxytest.Drip(1, time.Hour))
	if got := outcome(client.Do(request(t, server.URL+"/file"))); !strings.Contains(got, "less than 2 KiB a second") || server.Count("") != 1 {
		t.Errorf("Do: %q after %d requests", got, server.Count(""))
	}
	if got := outcome(client.Stream(request(t, server.URL+"/file"), func(resp *http.Response) error {
		_, err := io.Copy(io.Discard, resp.Body)
		return err
	})); !strings.Contains(got, "less than 2 KiB a second") {
		t.Errorf("Stream: %q", got)
	}

	server.Reset()
	server.Fail("", proxytest.Always, func(w http.ResponseWriter, r *http.Request, body []byte) {
		w.WriteHeader(http.StatusNotFound)
		proxytest.Drip(1, time.Hour)(w, r, body)
	})
	if got := outcome(client.Do(request(t, server.URL+"/file"))); got != "404 Not Found" {
		t.Errorf("a refusal: %q", got)
	}
}

func TestSlowLineIsNoDrip(t *testing.T) {
	t.Parallel()
	server, client := proxytest.New(t, files), quick(web.Options{Stall: stall})
	server.Fail("wide", proxytest.Always, proxytest.Drip(500, 5*stall))
	server.Fail("starved", proxytest.Always, proxytest.Drip(1, 3*stall))
	results := make(chan error)
	for _, name := range []string{"/wide", "/starved"} {
		go func() {
			_, err := client.Do(request(t, server.URL+name))
			results <- err
		}()
	}
	for range 2 {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
}
