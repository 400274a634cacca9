// Package headroom keeps the garbage collector from running while the program's other packages start.
//
// They allocate 8 MB, nearly all of it for good, and collecting meanwhile is a fifth of a short command's time.
// No code can call runtime/debug that early. But a package without imports starts first, and the
// collector waits for the heap to double. The block is never touched, so it takes no memory.
//
// It may import nothing.
package headroom

var block = make([]byte, 16<<20) //nolint:unused // Only its size matters.

// Release lets the collector go by what the program really holds.
func Release() { block = nil }
