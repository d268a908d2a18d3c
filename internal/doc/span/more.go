package span

import "github.com/moddiff/moddiff/internal/text"

// More returns "and 3 more", for what a list leaves out.
func More(n int) Text { return newText(KindWords, text.More(n)) }
