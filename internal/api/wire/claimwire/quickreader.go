package claimwire

import (
	"bytes"

	"gridstake/internal/api/wire"
)

// A quickReader reads the stakes that programs usually send, at a fraction of the JSON decoder's cost: known
// members in lower case, plain integers, and ASCII with no escapes. It gives up on all else, right or wrong, and
// the decoder then starts afresh. So it never words an error, and a fuzz test holds it to the decoder's results.
// It saves about 7% of the CPU time of a rush.
type quickReader struct{ rest []byte }

// decodeQuickly reads a body with a quick reader, or with the JSON decoder if that gives up.
func decodeQuickly[T any](body []byte, request *T, quick func([]byte, *T) bool) error {
	if quick(body, request) {
		return nil
	}
	*request = *new(T) // which the quick reader may have filled in part
	return wire.DecodeJSON(wire.ToUTF8(body), request)
}

func quickStake(body []byte, request *stakeRequest) bool {
	q := quickReader{body}
	return q.stake(request) && q.atEnd()
}

func quickBatch(body []byte, request *batchRequest) (ok bool) {
	request.Claims, ok = quickList(body, `"claims"`, MaxBatch, (*quickReader).stake)
	return ok
}

// quickCart reads a transaction that has only stakes.
func quickCart(body []byte, request *transactionRequest) (ok bool) {
	request.Changes, ok = quickList(body, `"changes"`, MaxTransaction, func(q *quickReader, item *itemRequest) bool {
		item.Stake = new(stakeRequest)
		return q.take('{') && q.member(`"stake"`) && q.stake(item.Stake) && q.take('}')
	})
	return ok
}

// quickList reads a body whose one member is an array of 1 to limit elements.
func quickList[T any](body []byte, name string, limit int, read func(*quickReader, *T) bool) ([]T, bool) {
	q := quickReader{body}
	if !q.take('{') || !q.member(name) || !q.take('[') {
		return nil, false
	}
	const usualStake = 100 // bytes
	list := make([]T, 0, min(len(body)/usualStake+1, limit))
	for more := true; more; more = q.take(',') {
		list = append(list, *new(T))
		if len(list) > limit || !read(&q, &list[len(list)-1]) {
			return nil, false
		}
	}
	return list, q.take(']') && q.take('}') && q.atEnd()
}

func (q *quickReader) stake(r *stakeRequest) bool {
	sawOverride := false
	ok := q.take('{')
	for more := ok; more; more = ok && q.take(',') {
		switch { // A member that is repeated matches no case.
		case r.Plot == nil && q.member(`"plot"`):
			r.Plot = make(corners, 4)
			ok = q.plot(r.Plot)
		case r.Owner == nil && q.member(`"owner"`):
			r.Owner, ok = q.string()
		case r.Asteroid == nil && q.member(`"asteroid"`):
			r.Asteroid, ok = q.string()
		default:
			if r.StakeOptions == nil {
				r.StakeOptions = new(StakeOptions)
			}
			ok = q.option(r.StakeOptions, &sawOverride)
		}
	}
	return ok && q.take('}')
}

func (q *quickReader) option(o *StakeOptions, sawOverride *bool) (ok bool) {
	switch {
	case o.Ref == nil && q.member(`"ref"`):
		o.Ref, ok = q.string()
	case o.MaxShift == nil && q.member(`"max_shift"`):
		o.MaxShift = new(wire.Int)
		ok = q.int(o.MaxShift)
	case o.StakedAt == nil && q.member(`"staked_at"`):
		o.StakedAt, ok = q.string()
	case o.ExpiresAt == nil && q.member(`"expires_at"`):
		o.ExpiresAt, ok = q.string()
	case !*sawOverride && q.member(`"override"`):
		*sawOverride = true
		o.Override = q.word("true")
		ok = o.Override || q.word("false")
	}
	return ok
}

func (q *quickReader) plot(plot corners) bool {
	for i, before := range []byte("[,,,") {
		if !q.take(before) || !q.corner(&plot[i]) {
			return false
		}
	}
	return q.take(']')
}

func (q *quickReader) corner(c *wire.Point) bool {
	if q.take('[') {
		return q.int(&c.X) && q.take(',') && q.int(&c.Y) && q.take(']')
	}
	return q.take('{') && q.member(`"x"`) && q.int(&c.X) && q.take(',') && q.member(`"y"`) && q.int(&c.Y) && q.take('}')
}

func (q *quickReader) int(n *wire.Int) (ok bool) {
	q.skipSpace()
	start := 0
	if len(q.rest) > 0 && q.rest[0] == '-' {
		start = 1
	}
	end := start
	for end < len(q.rest) && '0' <= q.rest[end] && q.rest[end] <= '9' {
		end++
	}
	leadingZero := end-start > 1 && q.rest[start] == '0'
	*n, ok = wire.ParseDigits(q.rest[:end])
	q.rest = q.rest[end:]
	return ok && !leadingZero
}

func (q *quickReader) string() (*string, bool) {
	if !q.take('"') {
		return nil, false
	}
	text, rest, closed := bytes.Cut(q.rest, []byte{'"'})
	for _, c := range text {
		if c < ' ' || c > '~' || c == '\\' {
			return nil, false
		}
	}
	q.rest = rest
	return new(string(text)), closed
}

// member takes a quoted name and its colon, or else nothing.
func (q *quickReader) member(name string) bool {
	before := q.rest
	if q.word(name) && q.take(':') {
		return true
	}
	q.rest = before
	return false
}

func (q *quickReader) word(word string) bool {
	q.skipSpace()
	if len(q.rest) < len(word) || string(q.rest[:len(word)]) != word {
		return false
	}
	q.rest = q.rest[len(word):]
	return true
}

func (q *quickReader) take(c byte) bool {
	q.skipSpace()
	if len(q.rest) == 0 || q.rest[0] != c {
		return false
	}
	q.rest = q.rest[1:]
	return true
}

func (q *quickReader) atEnd() bool {
	q.skipSpace()
	return len(q.rest) == 0
}

func (q *quickReader) skipSpace() {
	for len(q.rest) > 0 && (q.rest[0] == ' ' || q.rest[0] == '\n' || q.rest[0] == '\r' || q.rest[0] == '\t') {
		q.rest = q.rest[1:]
	}
}
