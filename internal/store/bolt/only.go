package bolt

// skip passes over a value, whose decoding would take most of the time of a listing.
func (d *decoder) skip() {
	switch d.number() {
	case tagString, tagNumber, tagBinary:
		d.text()
	case tagFalse, tagTrue, tagNull:
	case tagList:
		for range d.count() {
			d.skip()
		}
	case tagMap:
		for range d.count() {
			d.text()
			d.skip()
		}
	case tagStringSet, tagNumberSet, tagBinarySet:
		for range d.count() {
			d.text()
		}
	default:
		d.fail()
	}
}
