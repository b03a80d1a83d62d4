package api

import (
	"io/fs"
	"net/http"
	"strings"

	swaggerui "github.com/swaggest/swgui/v5/static"
	"github.com/vearutop/statigz"

	"gridstake/internal/web"
)

const (
	basePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	// With no trusted types, the browser never makes markup of any string.
	pagePolicy = basePolicy + "img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
	// Swagger UI has icons in its style sheet, shows a picture in a response as a blob, and renders Markdown.
	docsPolicy = basePolicy + "img-src 'self' data: blob:"
)

func (s *Server) addPages() {
	ours, swagger := newBundle(web.Files()), newBundle(swaggerui.FS)

	s.addGet("/", s.adapt(ours.file("page.html", pagePolicy)))
	s.addGet("/assets/{file}", s.adapt(ours.directory("/", pagePolicy)))
	s.addGet("/assets/{folder}/{file}", s.adapt(ours.directory("/", pagePolicy)))
	s.addGet("/docs/", http.HandlerFunc(redirectToDocs))
	s.addGet("/docs", s.adapt(ours.file("docs.html", docsPolicy)))
	s.addGet("/docs/{file}", s.adapt(swagger.directory("/docs/", docsPolicy)))
}

// redirectToDocs gives a relative address, which also holds under a proxy's prefix. http.Redirect would make it
// absolute.
func redirectToDocs(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Location", "../docs")
	w.WriteHeader(http.StatusMovedPermanently)
}

// A bundle is embedded files, any of which may be stored compressed, as NAME.gz.
type bundle struct {
	files  fs.FS
	server http.Handler
}

func newBundle(files fs.ReadDirFS) bundle { return bundle{files, statigz.FileServer(files)} }

func (b bundle) file(name, policy string) handler {
	return func(c *call) error { return b.serve(c, name, policy) }
}

// directory serves the file that the request's path names, less a prefix.
func (b bundle) directory(prefix, policy string) handler {
	return func(c *call) error {
		return b.serve(c, strings.TrimPrefix(c.r.URL.Path, prefix), policy)
	}
}

func (b bundle) serve(c *call, name, policy string) error {
	if !b.has(name) && !b.has(name+".gz") {
		return notFound(c)
	}
	c.Header().Set("Content-Security-Policy", policy)
	c.Header().Set("X-Content-Type-Options", "nosniff")
	c.Header().Set("Cache-Control", "no-cache") // A browser checks the ETag each time, and so sees an upgrade at once.
	r := c.r.Clone(c.r.Context())
	r.URL.Path = "/" + name
	b.server.ServeHTTP(c, r)
	return nil
}

func (b bundle) has(name string) bool {
	info, err := fs.Stat(b.files, name)
	return err == nil && !info.IsDir()
}
