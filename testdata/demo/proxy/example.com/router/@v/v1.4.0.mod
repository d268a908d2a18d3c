module example.com/router

go 1.22

require (
	example.com/trace v1.1.0
	example.com/mock v0.9.0
)
