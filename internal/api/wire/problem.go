package wire

import (
	"net/http"

	"gridstake/internal/api/problem"
)

// Problem appends a problem document. It has no type, so by RFC 9457 its title is that of its status.
func (b Buffer) Problem(p *problem.Error) Buffer {
	b = b.raw(`{"title":`).string(http.StatusText(p.Status)).raw(`,"status":`).int(int64(p.Status)).
		raw(`,"code":`).string(p.Code).raw(`,"detail":`).string(p.Detail)
	if len(p.Fields) > 0 {
		b = b.raw(`,"errors":[`)
		for i, f := range p.Fields {
			b = b.comma(i).raw(`{"pointer":`).string(f.Pointer).raw(`,"detail":`).string(f.Detail).raw("}")
		}
		b = b.raw("]")
	}
	if p.Conflict != nil {
		b = b.raw(`,"conflict":`).Claim(p.Conflict)
	}
	return b.raw("}")
}
