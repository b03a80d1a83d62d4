package api

import (
	"io/fs"
	"net/http"

	"github.com/go-chi/chi/v5"
	swaggerui "github.com/swaggest/swgui/v5/static"
	"github.com/vearutop/statigz"

	"gridstake/internal/web"
)

const (
	basePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	// With no trusted types, the browser refuses to make markup of any string.
	pagePolicy = basePolicy + "img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
	// Swagger UI has icons in its style sheet, shows a picture in a reply as a blob, and renders Markdown.
	docsPolicy = basePolicy + "img-src 'self' data: blob:"
)

func (s *Server) addPages() {
	ours, swagger := newSite(web.Files()), newSite(swaggerui.FS)

	s.static("/", s.adapt(ours.file("page.html", pagePolicy)))
	s.static("/assets/{file}", s.adapt(ours.directory("assets/", pagePolicy)))
	s.static("/docs", s.adapt(ours.file("docs.html", docsPolicy)))
	s.static("/docs/{file}", s.adapt(swagger.directory("", docsPolicy)))
}

// A site is embedded files, any of which may be stored compressed, as NAME.gz.
type site struct {
	files  fs.FS
	server http.Handler
}

func newSite(files fs.ReadDirFS) site { return site{files, statigz.FileServer(files)} }

func (s site) file(name, policy string) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error { return s.serve(w, r, name, policy) }
}

func (s site) directory(prefix, policy string) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		return s.serve(w, r, prefix+chi.URLParam(r, "file"), policy)
	}
}

func (s site) serve(w http.ResponseWriter, r *http.Request, name, policy string) error {
	if !s.has(name) && !s.has(name+".gz") {
		return notFound(w, r)
	}
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache") // A browser checks the ETag each time, and so sees an upgrade at once.
	r = r.Clone(r.Context())
	r.URL.Path = "/" + name
	s.server.ServeHTTP(w, r)
	return nil
}

func (s site) has(name string) bool {
	info, err := fs.Stat(s.files, name)
	return err == nil && !info.IsDir()
}
