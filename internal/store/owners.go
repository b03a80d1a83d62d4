package store

import "gridstake/internal/land"

// An ownerRef stands for an owner's name in a record.
type ownerRef uint32

type owner struct {
	name   string
	claims idList
}

// owners interns the names of those who hold a claim, and lists the claims of each.
// The claims that have no owner are listed under the empty name.
type owners struct {
	refs map[string]ownerRef
	all  []owner
	free []ownerRef // places in all whose owner released everything
}

func (o *owners) add(name string, id land.Position) ownerRef {
	ref, known := o.refs[name]
	if !known {
		if n := len(o.free); n > 0 {
			ref, o.free = o.free[n-1], o.free[:n-1]
		} else {
			ref, o.all = ownerRef(len(o.all)), append(o.all, owner{})
		}
		o.refs[name], o.all[ref].name = ref, name
	}
	o.all[ref].claims.add(id)
	return ref
}

func (o *owners) remove(ref ownerRef, id land.Position) {
	owner := &o.all[ref]
	if owner.claims.remove(id); owner.claims.len == 0 {
		delete(o.refs, owner.name)
		owner.name = ""
		o.free = append(o.free, ref)
	}
}
