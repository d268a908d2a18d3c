module example.com/store

go 1.22

require (
	example.com/codec v1.0.4
)
