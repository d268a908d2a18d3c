package moddiff

// A Vuln is an entry of a vulnerability database that a drift fixes or
// introduces. Its summary and aliases are untrusted text.
type Vuln struct {
	ID      string
	Fixed   bool   // otherwise introduced
	Module  string // a row's path, "stdlib" or "toolchain"
	Aliases []string
	Summary string
	URL     string // of its page, or ""

	Via     Move     // what fixed or introduced it
	StillIn []string // if fixed: the other modules that it still covers on the newer side
	FixedIn string   // if introduced: the next version of Module without it, or ""

	Packages []string // those of Module that it names for the affected version; none means all
	Imported *bool    // whether one of them is built on the side that has it; nil if that is not known
	Compiled bool     // for Go itself: it is the Go that built a program, not a line of go.mod
}

// Move is the kind of change that fixes or introduces a [Vuln].
type Move string

// The kinds of move.
const (
	MoveUpgrade   Move = "upgrade"
	MoveDowngrade Move = "downgrade"
	MoveAddition  Move = "addition"
	MoveRemoval   Move = "removal"
	MoveGo        Move = "go" // of the go or toolchain line
)
