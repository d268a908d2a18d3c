module example.com/trace

go 1.22

require (
	example.com/clock v0.3.0
)
