// Package web holds the page for browsers: HTML, CSS and JavaScript modules that are served as they are written.
package web

import (
	"embed"
	"io/fs"
)

//go:embed page.html docs.html assets
var files embed.FS

// Files returns page.html, docs.html, and the directory assets, which holds what they load.
func Files() fs.ReadDirFS { return files }
