(class_definition name: (_) @name body: (_) @body) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute)] @base))
(class_definition superclasses: (argument_list (subscript value: (_) @base)))
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type
(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @definition.variable
(module (assignment left: (pattern_list (identifier) @name)) @definition.variable)
(module (augmented_assignment left: (identifier) @name) @definition.variable)

[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @local)
(lambda_parameters (identifier) @local)
(default_parameter name: (_) @local)
(typed_parameter (identifier) @local type: (_) @type)
(typed_default_parameter name: (_) @local type: (_) @type)
(assignment left: [(pattern_list) (tuple_pattern) (list_pattern)] @local)
(for_statement left: (_) @local)
(for_in_clause left: (_) @local)
(as_pattern_target) @local
(named_expression name: (_) @local value: (_) @value)
(assignment
  left: (attribute object: (identifier) @_self attribute: (_) @field)
  type: (_)? @type
  right: (_)? @value
  (#eq? @_self "self"))

(import_statement name: (dotted_name) @import.root)
(import_statement name: (aliased_import name: (_) @import alias: (_) @alias))
(import_from_statement module_name: (_) @import name: (dotted_name) @member)
(import_from_statement module_name: (_) @import name: (aliased_import name: (_) @member alias: (_) @alias))
(import_from_statement module_name: (_) @import.all (wildcard_import))

(call function: (_) @call)
(decorator [(identifier) (attribute)] @call)

(comment) @comment
(module (string) @docstring)
(block (string) @docstring)

; Flask and FastAPI
(decorator (call
  function: (attribute object: (_) @router attribute: (_) @method)
  arguments: (argument_list) @options
  (#any-of? @method "route" "api_route" "websocket" "get" "post" "put" "patch" "delete" "head" "options")) @route)
(call
  function: (attribute object: (_) @router attribute: (_) @method)
  arguments: (argument_list
    . (string) @path
    [(identifier) @handler (attribute) @handler (keyword_argument name: (_) @_key value: (_) @handler)]) @options
  (#any-of? @method "add_url_rule" "add_api_route")
  (#any-of? @_key "view_func")) @route
(assignment right: (call
  function: (_) @_class
  arguments: (argument_list (keyword_argument name: (_) @_key value: (string) @path))
  (#any-of? @_key "url_prefix" "prefix")
  (#match? @_class "(Blueprint|APIRouter)$")) @mount)
(call
  function: (attribute object: (_) @router attribute: (_) @method)
  arguments: (argument_list . [(identifier) (attribute)] @child) @options
  (#any-of? @method "register_blueprint" "include_router")) @mount

; Django
(list (call
  function: (identifier) @_path
  arguments: (argument_list . (string) @path . [(identifier) (attribute) (call)] @handler)
  (#any-of? @_path "path" "re_path" "url")
  (#set! frameworks "django")) @route.pattern)
(list (call
  function: (identifier) @_path
  arguments: (argument_list . (string) @path . (call function: (identifier) @_include arguments: (argument_list . [(string) @module (identifier) @child (attribute) @child])))
  (#any-of? @_path "path" "re_path" "url")
  (#eq? @_include "include")) @mount)

; Click, Typer, argparse and scripts
(decorator (call
  function: (attribute attribute: (_) @_command)
  arguments: (argument_list) @options
  (#any-of? @_command "command" "group")) @route.command)
(decorator (attribute attribute: (_) @_command (#any-of? @_command "command" "group")) @route.command)
(assignment right: (call
  function: (attribute attribute: (_) @_add)
  arguments: (argument_list . (string) @path)
  (#eq? @_add "add_parser")) @mount)
(call
  function: (attribute object: (_) @router attribute: (_) @_set)
  arguments: (argument_list (keyword_argument value: [(identifier) (attribute)] @handler))
  (#eq? @_set "set_defaults")) @route.command
(module (if_statement
  condition: (comparison_operator) @_main
  consequence: (block [(call) @handler (raise_statement (call) @handler)] .)
  (#match? @_main "^__name__ *== *.__main__.$")) @route.script)
