// Package gridstake embeds the description of the service's API. The program is in cmd/server.
package gridstake

import _ "embed" // for go:embed

// OpenAPI is openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
