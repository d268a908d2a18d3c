module example.com/router

go 1.22

require (
	example.com/trace v1.2.0
	example.com/clock v0.3.1-0.20240312094501-7c1e5b0a92df
	example.com/metrics v0.2.0
)
