package moddiff

type graph struct{}
