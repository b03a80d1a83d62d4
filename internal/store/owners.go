package store

import "gridstake/internal/land"

// An ownerRef stands for an owner's name in a record.
type ownerRef uint32

type owner struct {
	name   string
	claims idList
	// Most owners stake on one asteroid. Counting that one here spares each stake a lookup in owners.abroad.
	home   asteroidRef
	atHome int32
}

type holding struct {
	owner    ownerRef
	asteroid asteroidRef
}

// owners interns the names of those who hold a claim, and lists the claims of each.
// The claims that have no owner are listed under the empty name.
type owners struct {
	refs   map[string]ownerRef
	all    []owner
	free   []ownerRef        // places in all whose owner released everything
	abroad map[holding]int32 // how many claims an owner holds on an asteroid that is not their home
}

func (o *owners) add(name string, id land.Position, on asteroidRef) ownerRef {
	ref, known := o.refs[name]
	if !known {
		if n := len(o.free); n > 0 {
			ref, o.free = o.free[n-1], o.free[:n-1]
		} else {
			ref, o.all = ownerRef(len(o.all)), append(o.all, owner{})
		}
		o.refs[name], o.all[ref] = ref, owner{name: name, home: on}
	}
	o.all[ref].claims.add(id)
	o.count(holding{ref, on}, +1)
	return ref
}

func (o *owners) remove(h holding, id land.Position) {
	o.count(h, -1)
	owner := &o.all[h.owner]
	if owner.claims.remove(id); owner.claims.len == 0 {
		delete(o.refs, owner.name)
		owner.name = ""
		o.free = append(o.free, h.owner)
	}
}

func (o *owners) count(h holding, change int32) {
	if owner := &o.all[h.owner]; owner.home == h.asteroid {
		owner.atHome += change
	} else if o.abroad[h] += change; o.abroad[h] == 0 {
		delete(o.abroad, h)
	}
}

// held is how many claims an owner holds on an asteroid.
func (o *owners) held(h holding) int {
	if owner := &o.all[h.owner]; owner.home == h.asteroid {
		return int(owner.atHome)
	}
	return int(o.abroad[h])
}
