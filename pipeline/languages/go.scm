(package_clause (_) @package)

(function_declaration
  name: (_) @name
  result: [
    (parameter_list . (parameter_declaration type: (_) @type))
    (type_identifier) @type (pointer_type) @type (qualified_type) @type (generic_type) @type]?
  body: (_)? @body) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  result: [
    (parameter_list . (parameter_declaration type: (_) @type))
    (type_identifier) @type (pointer_type) @type (qualified_type) @type (generic_type) @type]?
  body: (_)? @body) @definition.method
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name type: (_) @type) @definition.type
(type_alias name: (_) @name type: (_) @type) @definition.type
(type_spec type: (interface_type (method_elem name: (_) @name result: (_)? @type) @definition.method))
(const_spec name: (identifier) @name type: (_)? @type) @definition.constant
(var_spec . name: (identifier) @name type: (_)? @type value: (expression_list . (_) @value)) @definition.variable
(var_spec name: (identifier) @name type: (_)? @type) @definition.variable

[(func_literal) (block) (if_statement) (for_statement) (type_switch_statement) (expression_switch_statement)
 (expression_case) (type_case) (communication_case) (function_type)] @scope

(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @field type: (_) @type))))
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (type_identifier) @field @type))))
(type_spec type: (interface_type (type_elem . (_) @base .)))
(parameter_declaration name: (identifier) @local.parameter type: (_) @type)
(variadic_parameter_declaration name: (_) @local.parameter)
(short_var_declaration left: (expression_list . (identifier) @local) right: (expression_list . (_) @value))
(short_var_declaration
  left: (expression_list . (identifier) @local)
  right: (expression_list . (type_assertion_expression type: (_) @type) @value))
(short_var_declaration left: (expression_list (identifier) (identifier) @local))
(range_clause left: (_) @local)
(type_switch_statement alias: (_) @local)
(receive_statement left: (_) @local)

(import_spec !name path: (_) @import.last)
(import_spec name: (package_identifier) @alias path: (_) @import)
(import_spec name: (dot) path: (_) @import.all)
(import_spec name: (blank_identifier) path: (_) @import)

(call_expression function: (_) @call)
; `f[T](x)` reads as a conversion to a generic type.
(type_conversion_expression type: (generic_type type: (_) @call))

(comment) @comment

; Gin, and the routers that look like it
(call_expression
  function: (selector_expression operand: (_) @router field: (_) @method)
  arguments: (argument_list . (interpreted_string_literal) @path (_) @handler .)
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Any|Get|Post|Put|Patch|Delete|HandleFunc)$")
  (#set! frameworks "github.com/gin-gonic/gin github.com/labstack/echo")) @route
(call_expression
  function: (selector_expression operand: (_) @router field: (_) @_group)
  arguments: (argument_list . (interpreted_string_literal) @path)
  (#eq? @_group "Group")) @mount
; A group that is handed to a function is the router of that function's routes.
(call_expression
  function: (_) @child
  arguments: (argument_list . [(identifier) (call_expression)] @router)) @mount.argument

; Cobra
(composite_literal
  type: (qualified_type) @_type
  body: (literal_value
    (keyed_element key: (_) @_use value: (literal_element (interpreted_string_literal) @path))
    (keyed_element key: (_) @_run value: (literal_element (_) @handler)))
  (#eq? @_type "cobra.Command")
  (#eq? @_use "Use")
  (#any-of? @_run "Run" "RunE")) @route.command
