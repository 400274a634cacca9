package custody_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/serac-catalog/serac/test/rig"
)

// mayDelete lists every use of a name by which a file could be deleted.
var mayDelete = map[string]string{
	// The gate, its callers, and the file of a change that lost.
	"internal/catalog/custody/gate.go":   ".Delete files.Delete",
	"internal/catalog/deletion/lease.go": "d.Delete",
	"internal/catalog/deletion/gate.go":  "d.Delete",
	"internal/catalog/txn/files.go":      "custody.Discard",
	// The storage itself.
	"internal/objects/files.go":   "os.Remove os.Remove os.Remove",
	"internal/objects/objects.go": "s.Delete",
	"internal/objects/s3.go":      "s3.DeleteObjectOutput .DeleteObject s3.DeleteObjectInput",
	// The program's own temporary files.
	"internal/cli/backup_file.go":         "os.Rename",
	"internal/cli/demo.go":                "os.RemoveAll",
	"internal/cli/restore_rebuild.go":     "os.RemoveAll os.RemoveAll",
	"internal/recovery/backup/spool.go":   "os.Remove",
	"internal/objects/scratch/scratch.go": "os.Remove os.Remove",
	"internal/cli/profile/disk.go":        "os.Remove os.Rename",
	"internal/events/webhook/secret.go":   "os.Remove",
	// Items of the store.
	"internal/store/dynamo/actions.go": "item.Delete types.Delete",
}

// waysToDelete returns the names in a source file by which a file can be deleted, or moved away.
func waysToDelete(t *testing.T, name string, source any) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	rig.Must(t, err)
	harmless := map[ast.Expr]bool{}
	for node := range ast.Preorder(file) {
		// A sync.Map's Delete takes one argument, and the storage's two.
		if call, ok := node.(*ast.CallExpr); ok && len(call.Args) == 1 {
			if method, ok := call.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Delete" {
				harmless[method] = true
			}
		}
		selector, ok := node.(*ast.SelectorExpr)
		if !ok || harmless[selector] {
			continue
		}
		owner := ""
		if id, ok := selector.X.(*ast.Ident); ok {
			owner = id.Name
		}
		switch method := selector.Sel.Name; {
		case method == "Delete" && owner != "store" && owner != "slices",
			strings.HasPrefix(method, "DeleteObject"),
			owner == "custody" && method == "Discard",
			owner == "os" && slices.Contains([]string{"Remove", "RemoveAll", "Rename", "Truncate"}, method):
			found = append(found, owner+"."+method)
		}
	}
	return found
}

func TestOnlyTheGateDeletesATablesFiles(t *testing.T) {
	root, found := os.DirFS("../../.."), map[string]string{}
	for _, top := range []string{"cmd", "functions", "internal"} {
		rig.Must(t, fs.WalkDir(root, top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(root, name)
			if ways := waysToDelete(t, name, source); len(ways) > 0 {
				found[name] = strings.Join(ways, " ")
			}
			return err
		}))
	}
	if diff := cmp.Diff(mayDelete, found); diff != "" {
		t.Errorf("a table's files are deleted through custody.Gate alone. The ways to delete a file (-known +found):\n%s", diff)
	}
}

func TestEachWayAroundTheGateIsSeen(t *testing.T) {
	for _, code := range []string{
		"c.objects().Delete(ctx, at)", "remove := files.Delete", "os.Remove(path)", "os.RemoveAll(path)",
		"client.DeleteObjects(ctx, input)", "custody.Discard(ctx, files, at)",
	} {
		same(t, len(waysToDelete(t, "planted.go", "package p\nfunc f() { "+code+" }")), 1)
	}
}
