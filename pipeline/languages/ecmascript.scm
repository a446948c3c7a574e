; What JavaScript and TypeScript share.

(class_declaration name: (_) @name body: (_) @body) @definition.class
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @definition.class
(assignment_expression
  left: (member_expression property: (_) @name) @_target
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]
  (#match? @_target "^(module\\.)?exports\\.\\w+$")) @definition.function
(assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (_) @name)
  right: (function_expression body: (_) @body)
  (#eq? @_prototype "prototype")) @definition.method
(program (expression_statement (assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]
  (#not-any-of? @owner "module" "exports")) @definition.method))
(variable_declarator value: (object [
  (method_definition name: (property_identifier) @name body: (_) @body)
  (pair key: (property_identifier) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  ] @definition.method) (#set! member))
(assignment_expression
  left: (member_expression) @_target
  right: (object [
    (method_definition name: (property_identifier) @name body: (_) @body)
    (pair key: (property_identifier) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
    ] @definition.function)
  (#eq? @_target "module.exports"))
(export_statement
  "default" @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
(export_statement "default" @name value: (class body: (_) @body)) @definition.class

[(arrow_function) (statement_block) (for_statement) (for_in_statement) (catch_clause)] @scope
[(function_expression) (generator_function) (class)] @scope.detached
(object (method_definition) @scope.detached)

(arrow_function parameter: (_) @local)
(variable_declarator name: [(object_pattern) (array_pattern)] @local)
(for_in_statement left: (_) @local)
(catch_clause parameter: (_) @local)
(function_expression name: (_) @local)
(assignment_expression left: (member_expression object: (this) property: (_) @field) right: (_) @value)

(import_statement source: (_) @import)
(import_statement (import_clause (identifier) @alias) source: (_) @import (#set! member "default"))
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (_) @import)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @member alias: (_)? @alias)))
  source: (_) @import)
(export_statement (export_clause (export_specifier name: (_) @member alias: (_)? @alias)) source: (_) @import)
(export_statement (namespace_export (_) @alias) source: (_) @import)
(export_statement "*" source: (_) @import.all)
(export_statement (export_clause (export_specifier name: (_) @value alias: (_) @local)) !source)
(export_statement "default" @local value: (identifier) @value)
(export_statement "default" @local declaration: (_ name: (_) @value))

(variable_declarator
  name: (identifier) @alias
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @import))
  (#eq? @_require "require"))
(variable_declarator
  name: (object_pattern [
    (shorthand_property_identifier_pattern) @member
    (pair_pattern key: (_) @member value: (identifier) @alias)])
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @import))
  (#eq? @_require "require"))
(call_expression function: (identifier) @_require arguments: (arguments . (string) @import) (#eq? @_require "require"))
(call_expression function: (import) arguments: (arguments . (string) @import))
(assignment_expression
  left: (member_expression) @local
  right: (identifier) @value
  (#eq? @local "module.exports")
  (#set! name "default"))

(export_statement (export_clause (export_specifier name: (_) @export)) !source)
(export_statement value: (identifier) @export)
(assignment_expression
  left: (member_expression) @_target
  right: [
    (identifier) @export
    (object [(shorthand_property_identifier) @export (pair key: (_) @export) (pair value: (identifier) @export)
             (method_definition name: (_) @export)])]
  (#match? @_target "^(module\\.)?exports\\b"))

(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(decorator (identifier) @call)

(comment) @comment

; Express and Hono
(call_expression
  function: (member_expression object: (_) @router property: (_) @method)
  arguments: (arguments . [(string) (template_string)] @path (_) @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "all")
  (#set! frameworks "express hono @hono")) @route
(call_expression
  function: (member_expression object: (call_expression) @router property: (_) @method)
  arguments: (arguments . [(identifier) (member_expression) (arrow_function) (function_expression)] @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "all")) @route.chained
(call_expression
  function: (member_expression object: (_) @router property: (_) @_base)
  arguments: (arguments . (string) @path .)
  (#any-of? @_base "route" "basePath" "command")) @mount
(call_expression
  function: (member_expression object: (_) @router property: (_) @_use)
  arguments: (arguments
    . (string) @path
    [(identifier) @child (member_expression) @child (call_expression arguments: (arguments . (string) @module .))] .)
  (#any-of? @_use "use" "route")) @mount
(call_expression
  function: (member_expression object: (_) @router property: (_) @_use)
  arguments: (arguments . (identifier) @child .)
  (#eq? @_use "use")) @mount

; Commander
(call_expression
  function: (member_expression object: (call_expression) @router property: (_) @_action)
  arguments: (arguments . (_) @handler .)
  (#eq? @_action "action")) @route.command
