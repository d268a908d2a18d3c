package report

import (
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// markdownName leaves a usual tag, version or directory bare, and makes any other a code span.
func markdownName(name string) string {
	const usual = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./+- "
	if strings.Trim(name, usual) != "" || strings.Contains(name, "www.") {
		return text.Code(name)
	}
	return name
}
