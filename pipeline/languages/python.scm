(class_definition name: (_) @name body: (_) @body) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute)] @base))
(class_definition superclasses: (argument_list (subscript value: (_) @base)))
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type
(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @definition.variable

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
