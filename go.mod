module github.com/sayso-gate/sayso

go 1.26.0
