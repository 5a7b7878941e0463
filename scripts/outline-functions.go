// For each path on standard input, prints a line of JSON with the functions that go/parser finds in it.
package main

import (
	"bufio"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, paths.Text(), nil, 0)
		if err != nil {
			continue
		}
		functions := [][]any{}
		add := func(name *ast.Ident, node ast.Node) {
			first, last := files.PositionFor(node.Pos(), false), files.PositionFor(node.End(), false)
			functions = append(functions, []any{name.Name, first.Line, last.Line})
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				add(node.Name, node)
				return false
			case *ast.ValueSpec:
				if len(node.Values) > 0 {
					if _, isFunction := node.Values[0].(*ast.FuncLit); isFunction {
						add(node.Names[0], node)
					}
				}
				return false
			}
			return true
		})
		json.NewEncoder(os.Stdout).Encode([]any{paths.Text(), functions})
	}
}
