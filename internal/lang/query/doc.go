// Package query checks expressions against a world's schema and evaluates them. It sits between
// package syntax, which parses expressions, and the interpreter, which runs the commands they are in.
//
// # Compiling
//
// A [Compiler] makes one pass over the tree from the expr-lang/expr parser, called expr here. The
// pass resolves names, infers types, and builds a new tree for the VM (vm.go). In the new tree
// every operator is a call to a function of this package, because expr's own operators wrap on
// overflow and fail on nil. The result is a [Program], which reads the world through an [Env].
//
// Most expressions are about a current entity, which users call self. An aggregate such as
// sum(health.hp) runs its own scan, with its own current entity. Each of these nested current
// entities is a level: level 0 is the command's, level 1 is that of an aggregate in it, and so on.
//
// # Missing values
//
// Logic is three-valued, as in SQL. Reading something that is absent gives nil, nil propagates
// through arithmetic and comparison, and only true matches a condition.
//
// # Scanning
//
// A program also has a plan (see package plan), which lets faster evaluators do the VM's work. A scan
// pushes down what it can to the storage backend, gives what it can of the rest to the vectorized
// evaluator in package kernel, and runs the VM on what is left. The VM defines the right answer.
// [Selection] runs find and select, and [Update] runs set.
package query
