package store

// Close does nothing.
func (v *View) Close() {}
