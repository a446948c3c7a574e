(package_header (identifier) @package)

(class_declaration "interface" (type_identifier) @name (class_body)? @body) @definition.interface
(class_declaration (type_identifier) @name (enum_class_body) @body) @definition.enum
(class_declaration (type_identifier) @name (class_body)? @body) @definition.class
(object_declaration (type_identifier) @name (class_body)? @body) @definition.class
(type_alias (type_identifier) @name (user_type)? @type) @definition.type
(function_declaration
  (receiver_type)? @owner
  (simple_identifier) @name
  (function_value_parameters)
  [(user_type) (nullable_type)]? @type
  (function_body)? @body) @definition.function
(property_declaration
  (variable_declaration (simple_identifier) @name (_)? @type)
  (call_expression)? @value) @definition.variable

[(lambda_literal) (anonymous_function) (for_statement) (control_structure_body) (secondary_constructor)
 (anonymous_initializer)] @scope
(object_literal) @scope.detached

(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base)])
(class_parameter (simple_identifier) @local [(user_type) (nullable_type) (function_type)] @type)
(parameter (simple_identifier) @local.parameter . (_) @type)
(lambda_parameters (variable_declaration (simple_identifier) @local (_)? @type))
(for_statement (variable_declaration (simple_identifier) @local))
(multi_variable_declaration (variable_declaration (simple_identifier) @local))

(import_header (identifier) @use .)
(import_header (identifier) @use (import_alias (_) @alias))
(import_header (identifier) @use.all (wildcard_import))

(call_expression . (_) @call)

[(line_comment) (multiline_comment)] @comment

; Spring
(class_declaration
  (modifiers (annotation (constructor_invocation (user_type) @_name (value_arguments) @options)) @mount.class)
  (#eq? @_name "RequestMapping"))
(function_declaration
  (modifiers (annotation
    [(constructor_invocation (user_type) @method (value_arguments) @options) (user_type) @method]) @route)
  (#match? @method "^(Get|Post|Put|Patch|Delete|Request)Mapping$"))
