// Package gridstake embeds the description of the service's API. The program is in cmd/server.
package gridstake

import (
	_ "embed"
	"regexp"
)

// OpenAPI is openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Version is that of this release. It is written only in openapi.yaml, as info.version, where the Makefile reads it
// too.
var Version = string(regexp.MustCompile(`(?m)^  version: (\S+)`).FindSubmatch(OpenAPI)[1])
