package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// progressDelay is how long a run may take before it shows that it is alive.
const progressDelay = 300 * time.Millisecond

// A console is stderr. Nothing that passes through it can act on the terminal or a CI runner,
// and nothing collides with the progress line.
type console struct {
	w     io.Writer
	quiet bool

	mu       sync.Mutex
	timer    *time.Timer // nil unless progress may be shown
	progress string      // the line on the screen
	warnings []moddiff.Warning
}

// print writes a message of one or more lines, even under --quiet.
func (c *console) print(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.show("")
	fmt.Fprintln(c.w, text.Defuse(text.Lines(message)))
}

// Write is for the debug log.
func (c *console) Write(p []byte) (int, error) {
	c.print(strings.TrimSuffix(string(p), "\n"))
	return len(p), nil
}

// notef says what moddiff decided on the user's behalf.
func (c *console) notef(format string, args ...any) {
	if !c.quiet {
		c.print("moddiff: " + text.Errorf(format, args...).Error())
	}
}

// warn keeps warnings until the report is out, so that it does not scroll them away.
func (c *console) warn(warnings ...moddiff.Warning) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings = append(c.warnings, warnings...)
}

func (c *console) flushWarnings() {
	if c.quiet {
		return
	}
	var lines []string
	for _, w := range report.GroupWarnings(c.warnings) {
		lines = append(lines, fmt.Sprintf("moddiff: warning (%s): %s", w.Code, w))
	}
	if len(lines) > 0 {
		c.print(strings.Join(lines, "\n"))
	}
}

func (c *console) startProgress(downloads func() int, downloadedBytes func() int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer = time.AfterFunc(progressDelay, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.timer == nil {
			return
		}
		goMods := downloads()
		zipBytes := downloadedBytes()
		switch {
		case zipBytes > 0:
			c.show("moddiff: fetching code: " + byteCount(zipBytes))
		case goMods > 0:
			c.show("moddiff: fetching go.mod files: " + fmt.Sprint(goMods))
		default:
			c.show("moddiff: working…")
		}
		c.timer.Reset(100 * time.Millisecond)
	})
}

func (c *console) stopProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
	c.show("")
}

// show draws the progress line only when it changes, which leaves a password prompt alone.
func (c *console) show(progress string) {
	if progress != c.progress {
		c.progress = progress
		fmt.Fprint(c.w, "\r\x1b[K"+progress)
	}
}

// descriptor returns the file descriptor of a stream that is a terminal.
func descriptor(stream io.Writer) (int, bool) {
	f, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(f.Fd()), term.IsTerminal(int(f.Fd()))
}

func isTerminal(stream io.Writer) bool {
	_, ok := descriptor(stream)
	return ok
}
